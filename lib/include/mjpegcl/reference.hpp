#pragma once

#include <mjpegcl/frame.hpp>
#include <mjpegcl/options.hpp>
#include <mjpegcl/packet.hpp>

namespace mjpegcl {

/// libjpeg-turbo on the calling thread, to compare pixels and speed with. One thread at a time.
class MJPEGCL_API ReferenceDecoder {
public:
  /// Heeds the default output, the input range, the matrix and the limits. Throws Error if they are
  /// invalid.
  explicit ReferenceDecoder(Options options = {});

  /// Makes each output in host memory of its own, whatever memory or destination the output names,
  /// and reuses the last frame's memory if that frame is gone. No time goes into
  /// checking the scan, so a frame is damaged only if libjpeg-turbo warns about its data.
  Frame decode(const Packet& packet);

private:
  Options options_;
  std::vector<std::shared_ptr<Storage>> storage_;
};

} // namespace mjpegcl
