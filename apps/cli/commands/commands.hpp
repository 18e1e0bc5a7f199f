// The commands, and the answers that they can give as JSON.
#pragma once

#include "summary.hpp"

#include <mjpegcl/probe.hpp>

namespace mjpegcl::cli {

ExitStatus decode(Settings settings);
ExitStatus compare(Settings settings);
ExitStatus check(Settings settings);
ExitStatus info(Settings settings);
ExitStatus list_devices(const Settings& settings);

struct Difference {
  Origin origin{};
  /// Why the two pictures cannot be compared pixel by pixel. If it is not empty, the fields below
  /// mean nothing.
  std::string mismatch{};
  std::size_t plane = 0;
  int x = 0;
  int y = 0;
  int ours = 0;
  int theirs = 0;
};

struct Comparison {
  std::uint64_t frames = 0; ///< The frames for which either decoder has pixels.
  std::uint64_t identical = 0;
  int largest_difference = 0;
  std::optional<double> psnr{}; ///< In dB over all samples. Unset if it is infinite.
  std::optional<Difference> first_difference{};
  Summary summary{};
  std::string device{};

  std::size_t timed_frames = 0;
  std::size_t threads = 0;
  double our_rate = 0; ///< Frames a second.
  double libjpeg_rate = 0;
};

struct Verdict {
  std::string name{};
  Summary summary{};
  std::string error{}; ///< Why it could not be read, or not to its end.
  /// Why it was not checked: set for a file in a folder that is not Motion JPEG.
  std::string passed_over{};

  [[nodiscard]] ExitStatus exit_status() const {
    if (!passed_over.empty()) return exit_clean;
    return error.empty() ? summary.exit_status() : exit_failed;
  }
};

struct Description {
  StreamInfo stream{};
  std::vector<WebcamMode> webcam_modes{};
  FrameInfo first_frame{};
  int height = 0; ///< The height of the picture, with both fields if it is interlaced.
  std::string sampling{};
  Route route = Route::libjpeg;
  std::string reason{};
  std::string device{};
  std::string error{}; ///< If it is not empty, only the stream's name is filled in.
};

std::string to_json_text(const Comparison& comparison);
std::string to_json_text(std::span<const Verdict> verdicts);
/// A single input gives one JSON object, and several give a list of them.
std::string to_json_text(std::span<const Description> descriptions);
std::string to_json_text(std::span<const DeviceInfo> devices);

std::optional<double> duration_in_seconds(const StreamInfo& stream);

using mjpegcl::name;
std::string_view name(DeviceType type);

} // namespace mjpegcl::cli
