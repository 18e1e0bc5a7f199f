#pragma once

#include "loader/array.hpp"

#include <mjpegcl/cameras.hpp>

namespace mjpegcl::loader {

/// Decodes each frame of several cameras into an array of its own. Several threads may call it at
/// once.
class CameraArrays {
public:
  explicit CameraArrays(const Options& options) : limits_{options.limits}, decoder_{options} {}

  /// Returns the camera's number. Throws Error if no frame could meet the request.
  std::uint32_t add(const std::string& input, const ReaderOptions& reader, const Request& request);
  /// The next frame that has pixels, if one comes within `timeout`. Its Report::index is its
  /// camera.
  std::optional<Array> next(std::chrono::duration<double> timeout, const Poll& poll);

  Cameras& cameras() { return cameras_; }

private:
  Limits limits_;
  Decoder decoder_;
  Cameras cameras_{decoder_};
};

} // namespace mjpegcl::loader
