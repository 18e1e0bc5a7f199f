// Highway includes this file once for each instruction set, and picks one when the program runs.
#include "jpeg/scan_bytes.hpp"

#include "jpeg/markers.hpp"

#include <cstring>

#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jpeg/scan_bytes.cpp"
#include <hwy/foreach_target.h>
// These must follow it.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mjpegcl::jpeg::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using ByteLanes = hn::CappedTag<std::uint8_t, cache_line>;

/// One core's own prefetcher does not keep enough lines in flight, and stops at each page.
HWY_INLINE void prefetch_ahead(const std::uint8_t* at, const std::uint8_t* end) {
  constexpr std::ptrdiff_t distance = 4096;
  if (end - at > distance) __builtin_prefetch(at + distance, 0, 2);
}

/// Whether a marker begins at `at`: an FF, and then neither a stuffed 00 nor more FF fill.
HWY_INLINE auto begins_marker(ByteLanes lanes, const std::uint8_t* at) {
  const auto prefix = hn::Set(lanes, marker::prefix);
  const auto code = hn::LoadU(lanes, at + 1);
  const auto prefixes = hn::Eq(hn::LoadU(lanes, at), prefix);
  // An Or() of the two masks would be plainer, but GCC 12 miscompiles it for 256-bit SVE.
  return hn::AndNot(hn::Eq(code, prefix), hn::AndNot(hn::Eq(code, hn::Zero(lanes)), prefixes));
}

/// Copies one byte, less its 00 if it is an FF. Returns false at an FF that has none.
HWY_INLINE bool copy_byte(CopyState& state) {
  const bool is_prefix = *state.in == marker::prefix;
  if (is_prefix && (state.end - state.in < 2 || state.in[1] != 0)) return false;
  *state.out++ = *state.in;
  state.in += is_prefix ? 2 : 1;
  return true;
}

/// Copies a vector of data, or as much of it as is quickly done. Returns false if an FF is next.
HWY_INLINE bool copy_vector(ByteLanes lanes, CopyState& state) {
  const auto bytes = hn::LoadU(lanes, state.in);
  const auto prefixes = hn::Eq(bytes, hn::Set(lanes, marker::prefix));
#if HWY_TARGET == HWY_AVX3_DL
  // This instruction set drops bytes in one instruction, so a stuffed byte costs no branch.
  const auto next_is_zero = hn::Eq(hn::LoadU(lanes, state.in + 1), hn::Zero(lanes));
  std::uint64_t prefix_bits = 0;
  hn::StoreMaskBits(lanes, prefixes, reinterpret_cast<std::uint8_t*>(&prefix_bits));
  if (hn::AllFalse(lanes, hn::AndNot(next_is_zero, prefixes)) && prefix_bits >> 63 == 0)
      [[likely]] {
    const std::uint64_t kept = ~(prefix_bits << 1);
    hn::StoreU(hn::CompressBits(bytes, reinterpret_cast<const std::uint8_t*>(&kept)), lanes,
               state.out);
    state.in += hn::Lanes(lanes);
    state.out += hwy::PopCount(kept);
    return true;
  }
#endif
  hn::StoreU(bytes, lanes, state.out);
  if (hn::AllFalse(lanes, prefixes)) [[likely]] {
    state.in += hn::Lanes(lanes);
    state.out += hn::Lanes(lanes);
    return true;
  }
  const std::ptrdiff_t plain = hn::FindFirstTrue(lanes, prefixes);
  state.in += plain;
  state.out += plain;
  return false;
}

bool copy_data(CopyState& shared) {
  const ByteLanes lanes;
  CopyState state = shared; // A copy can stay in registers.
  bool at_marker = false;
  while (state.in < state.end && state.out < state.full && !at_marker) {
    prefetch_ahead(state.in, state.end);
    const bool has_vector = static_cast<std::size_t>(state.end - state.in) > hn::Lanes(lanes);
    if (!has_vector || !copy_vector(lanes, state)) at_marker = !copy_byte(state);
  }
  shared = state;
  return at_marker || state.in == state.end;
}

const std::uint8_t* find_marker(const std::uint8_t* at, const std::uint8_t* end) {
  const ByteLanes lanes;
  for (const auto step = static_cast<std::ptrdiff_t>(hn::Lanes(lanes)); end - at > step;
       at += step) {
    prefetch_ahead(at, end);
    const auto markers = begins_marker(lanes, at);
    if (!hn::AllFalse(lanes, markers)) return at + hn::FindFirstTrue(lanes, markers);
  }
  for (; end - at > 1; ++at) {
    if (at[0] == marker::prefix && at[1] != marker::prefix && at[1] != 0) return at;
  }
  return end;
}

void stream_swapped(const std::uint8_t* from, std::uint8_t* to, std::size_t lines) {
  const hn::CappedTag<std::uint32_t, cache_line / 4> words;
  const auto* in = reinterpret_cast<const std::uint32_t*>(from);
  auto* out = reinterpret_cast<std::uint32_t*>(to);
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(to) % cache_line == 0;
  // For each byte, the one of its 16 that it comes from.
  const auto order =
      hn::Add(hn::Mul(hn::And(hn::Iota(words, 0), hn::Set(words, 3)), hn::Set(words, 0x04040404)),
              hn::Set(words, 0x00010203));
  for (std::size_t at = 0; at < lines * cache_line / 4; at += hn::Lanes(words)) {
    const auto swapped = hn::TableLookupBytes(hn::LoadU(words, in + at), order);
    if (is_aligned) {
      hn::Stream(swapped, words, out + at);
    } else {
      hn::StoreU(swapped, words, out + at);
    }
  }
}

/// `to` is aligned.
void stream_lines(const std::uint8_t* from, std::uint8_t* to, std::size_t lines) {
  const ByteLanes lanes;
  for (std::size_t at = 0; at < lines * cache_line; at += hn::Lanes(lanes)) {
    hn::Stream(hn::LoadU(lanes, from + at), lanes, to + at);
  }
}

} // namespace
} // namespace mjpegcl::jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mjpegcl::jpeg {

HWY_EXPORT(copy_data);
HWY_EXPORT(find_marker);
HWY_EXPORT(stream_swapped);
HWY_EXPORT(stream_lines);

bool copy_data(CopyState& state) {
  return HWY_DYNAMIC_DISPATCH(copy_data)(state);
}

const std::uint8_t* find_marker(const std::uint8_t* begin, const std::uint8_t* end) {
  return HWY_DYNAMIC_DISPATCH(find_marker)(begin, end);
}

void stream_swapped(const std::uint8_t* from, std::uint8_t* to, std::size_t lines) {
  HWY_DYNAMIC_DISPATCH(stream_swapped)(from, to, lines);
}

void stream(const void* from, void* to, std::size_t bytes) {
  const auto* in = static_cast<const std::uint8_t*>(from);
  auto* out = static_cast<std::uint8_t*>(to);
  std::size_t done = 0;
  if (bytes >= 16 * cache_line) {
    done = -reinterpret_cast<std::uintptr_t>(out) % cache_line;
    std::memcpy(out, in, done);
    const std::size_t lines = (bytes - done) / cache_line;
    HWY_DYNAMIC_DISPATCH(stream_lines)(in + done, out + done, lines);
    done += lines * cache_line;
  }
  std::memcpy(out + done, in + done, bytes - done);
}

void finish_streaming() {
  hwy::FlushStream();
}

} // namespace mjpegcl::jpeg
#endif
