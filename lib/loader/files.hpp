#pragma once

#include "loader/request.hpp"

namespace mjpegcl::loader {

/// Reads whole JPEG files. Reuse one object for many lists, because faulting in fresh memory takes
/// as long as the reading.
class FileBuffers {
public:
  /// Gives each image that has a path its bytes, which are valid until the next call. An image
  /// whose file cannot be read fails.
  void read(std::span<Image> images, const Limits& limits, const Poll& poll);

private:
  /// One for each thread that shares the work.
  std::array<std::vector<std::uint8_t>, 4> buffers_;
};

} // namespace mjpegcl::loader
