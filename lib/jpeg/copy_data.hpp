// The inner loops of unstuffing: all that the host does for each byte on the device route.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mjpegcl::jpeg {

inline constexpr std::size_t cache_line = 64;

struct Cursor {
  const std::uint8_t* in;
  const std::uint8_t* end;
  std::uint8_t* out;
  const std::uint8_t* full; ///< Output may be written up to a cache line past this.
};

/// Copies bytes, less the 00 after each FF. Returns true once it is at the end, or at an FF with
/// anything else after it, and false if the output is full first.
bool copy_data(Cursor& cursor);

/// The same on any CPU. copy_data() leaves it what wider instructions cannot do.
bool copy_data_portably(Cursor& cursor);

/// Copies whole, aligned cache lines past the CPU's caches, swapping the bytes of each 32-bit word.
/// The host then need not read the lines first, nor the device fetch them from a core.
void stream_swapped(const std::uint8_t* from, std::uint8_t* to, std::size_t lines);
/// As memcpy, but likewise past the caches if there is enough to copy.
void stream(const void* from, void* to, std::size_t bytes);
/// Makes what was streamed visible to others.
void finish_streaming();

} // namespace mjpegcl::jpeg
