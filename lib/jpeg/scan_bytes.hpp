// The loops over every byte of a scan, in the widest vectors that the CPU has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mjpegcl::jpeg {

inline constexpr std::size_t cache_line = 64;

/// How far a copy has come.
struct CopyState {
  const std::uint8_t* in;
  const std::uint8_t* end;
  std::uint8_t* out;
  const std::uint8_t* full; ///< Output may be written up to a cache line past this.
};

/// Copies bytes, less the 00 after each FF. Returns true once it is at the end, or at an FF with
/// anything else after it, and false if the output is full first.
bool copy_data(CopyState& state);

/// Where the first FF is that a marker code follows, or `end`.
const std::uint8_t* find_marker(const std::uint8_t* begin, const std::uint8_t* end);

/// Copies whole cache lines past the CPU's caches, and swaps the bytes of each 32-bit word. The
/// host then need not read the lines first, nor the device fetch them from a core.
void stream_swapped(const std::uint8_t* from, std::uint8_t* to, std::size_t lines);
/// As memcpy, but likewise past the caches if there is enough to copy.
void stream(const void* from, void* to, std::size_t bytes);
/// Makes what was streamed visible to others.
void finish_streaming();

} // namespace mjpegcl::jpeg
