#include "jpeg/markers.hpp"

#include <algorithm>

namespace mjpegcl::jpeg {
namespace {

constexpr std::uint8_t starts_marker(const std::uint8_t* at) {
  const auto code_is_real = static_cast<std::uint8_t>(at[1] + 1) > 1;
  return static_cast<std::uint8_t>(at[0] == marker::prefix) &
         static_cast<std::uint8_t>(code_is_real);
}

} // namespace

std::size_t find_marker(Bytes bytes, std::size_t from) {
  // Scans hold a stuffed FF every 200 bytes or so, which would stop memchr each time. A stride
  // without a branch in it compiles to vector code that passes over them.
  constexpr std::size_t stride = 128;
  for (std::size_t at = from; at + 1 < bytes.size();) {
    const std::size_t end = std::min(at + stride, bytes.size() - 1);
    if (end - at == stride && bytes[at] != marker::prefix) {
      std::uint8_t found = 0;
      for (std::size_t i = 0; i < stride; ++i) found |= starts_marker(&bytes[at + i]);
      if (found == 0) at = end;
    }
    for (; at < end; ++at) {
      if (starts_marker(&bytes[at]) != 0) return at;
    }
  }
  return bytes.size();
}

} // namespace mjpegcl::jpeg
