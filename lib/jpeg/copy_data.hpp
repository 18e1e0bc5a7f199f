// The inner loop of unstuffing: all the host does for each byte on the device route.
#pragma once

#include <cstdint>

namespace mjpegcl::jpeg {

struct Cursor {
  const std::uint8_t* in;
  const std::uint8_t* end;
  std::uint8_t* out;
};

/// Copies bytes, less the 00 after each FF, up to an FF with anything else after it or to the end.
/// May write up to 64 bytes more than it copies.
void copy_data(Cursor& cursor);

/// The same on any CPU. copy_data() leaves it what wider instructions cannot do.
void copy_data_portably(Cursor& cursor);

} // namespace mjpegcl::jpeg
