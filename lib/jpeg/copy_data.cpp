#include "jpeg/copy_data.hpp"

#include "jpeg/markers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace mjpegcl::jpeg {
namespace {

#ifdef __x86_64__
/// 64 bytes a step, with no branch for a stuffed byte. Returns true if it stopped at a marker.
[[gnu::target("avx512bw,avx512vbmi2,popcnt,bmi")]] bool copy_data_avx512(Cursor& cursor) {
  constexpr std::ptrdiff_t step = 64;
  // One core's own prefetcher does not keep enough lines in flight, and stops at each page.
  constexpr std::ptrdiff_t prefetch_distance = 4096;
  auto [in, end, out, full] = cursor;
  std::uint64_t stuffed_first = 0;
  bool at_marker = false;
  while (end - in > step && out < full && !at_marker) {
    if (end - in > prefetch_distance) _mm_prefetch(in + prefetch_distance, _MM_HINT_T1);
    const __m512i bytes = _mm512_loadu_si512(in);
    const __m512i following = _mm512_loadu_si512(in + 1);
    const std::uint64_t prefixes = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(-1));
    const std::uint64_t markers = _mm512_mask_test_epi8_mask(prefixes, following, following);
    std::uint64_t keep = ~(prefixes << 1U | stuffed_first);
    _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(keep, bytes));

    if (markers == 0) [[likely]] {
      stuffed_first = prefixes >> 63U;
      in += step;
    } else {
      at_marker = true;
      stuffed_first = 0;
      keep &= (markers - 1) & ~markers;
      in += std::countr_zero(markers);
    }
    out += std::popcount(keep);
  }
  cursor = {in + stuffed_first, end, out, full};
  return at_marker;
}

[[gnu::target("avx2")]] void stream_swapped_avx2(const std::uint8_t* from, std::uint8_t* to,
                                                 std::size_t lines) {
  const __m256i order = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
  for (std::size_t at = 0; at < lines * cache_line; at += sizeof(__m256i)) {
    const __m256i bytes = _mm256_load_si256(reinterpret_cast<const __m256i*>(from + at));
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + at), _mm256_shuffle_epi8(bytes, order));
  }
}
#endif

} // namespace

bool copy_data_portably(Cursor& cursor) {
  auto& [in, end, out, full] = cursor;
  while (in < end && out < full) {
    const std::size_t most = std::min(end - in, full - out);
    const auto* prefix = static_cast<const std::uint8_t*>(std::memchr(in, marker::prefix, most));
    const bool stuffed = prefix != nullptr && end - prefix > 1 && prefix[1] == 0;
    const std::size_t size = prefix == nullptr ? most : prefix - in + (stuffed ? 1 : 0);
    std::memcpy(out, in, size);
    out += size;
    in += size + (stuffed ? 1 : 0);
    if (prefix != nullptr && !stuffed) return true;
  }
  return in == end;
}

bool copy_data(Cursor& cursor) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vbmi2") && copy_data_avx512(cursor)) return true;
#endif
  return copy_data_portably(cursor);
}

void stream_swapped(const std::uint8_t* from, std::uint8_t* to, std::size_t lines) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && reinterpret_cast<std::uintptr_t>(to) % cache_line == 0) {
    return stream_swapped_avx2(from, to, lines);
  }
#endif
  for (std::size_t at = 0; at < lines * cache_line; at += 4) {
    std::reverse_copy(from + at, from + at + 4, to + at);
  }
}

void stream(const void* from, void* to, std::size_t bytes) {
  const auto* in = static_cast<const std::uint8_t*>(from);
  auto* out = static_cast<std::uint8_t*>(to);
  std::size_t done = 0;
#ifdef __x86_64__
  if (bytes >= 16 * cache_line) {
    done = -reinterpret_cast<std::uintptr_t>(out) % cache_line;
    std::memcpy(out, in, done);
    for (const std::size_t end = bytes - (bytes - done) % cache_line; done < end; done += 16) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(out + done),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(in + done)));
    }
  }
#endif
  std::memcpy(out + done, in + done, bytes - done);
}

void finish_streaming() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

} // namespace mjpegcl::jpeg
