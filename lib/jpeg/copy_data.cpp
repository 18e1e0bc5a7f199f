#include "jpeg/copy_data.hpp"

#include "jpeg/markers.hpp"

#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace mjpegcl::jpeg {
namespace {

#ifdef __x86_64__
/// 64 bytes a step, with no branch for a stuffed byte. Returns false if it stopped near the end,
/// and true if at a marker.
[[gnu::target("avx512bw,avx512vbmi2,popcnt,bmi")]] bool copy_data_avx512(Cursor& cursor) {
  constexpr std::ptrdiff_t step = 64;
  // One core's own prefetcher does not keep enough lines in flight, and stops at each page.
  constexpr std::ptrdiff_t prefetch_distance = 2048;
  auto [in, end, out] = cursor;
  std::uint64_t stuffed_first = 0;
  bool at_marker = false;
  while (end - in > step && !at_marker) {
    if (end - in > prefetch_distance) {
      __builtin_prefetch(in + prefetch_distance);
      __builtin_prefetch(out + prefetch_distance, 1);
    }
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
  cursor = {in + stuffed_first, end, out};
  return at_marker;
}
#endif

} // namespace

void copy_data_portably(Cursor& cursor) {
  auto [in, end, out] = cursor;
  while (in < end) {
    const auto* prefix =
        static_cast<const std::uint8_t*>(std::memchr(in, marker::prefix, end - in));
    const bool stuffed = prefix != nullptr && end - prefix > 1 && prefix[1] == 0;
    const std::size_t size = (prefix != nullptr ? prefix : end) - in + (stuffed ? 1 : 0);
    std::memcpy(out, in, size);
    out += size;
    in += size;
    if (!stuffed) break;
    ++in;
  }
  cursor = {in, end, out};
}

void copy_data(Cursor& cursor) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vbmi2") && copy_data_avx512(cursor)) return;
#endif
  copy_data_portably(cursor);
}

} // namespace mjpegcl::jpeg
