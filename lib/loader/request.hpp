// What the loader is asked for, and what it reports about each image.
#pragma once

#include <mjpegcl/clip.hpp>
#include <mjpegcl/probe.hpp>

namespace mjpegcl::loader {

/// Called many times a second while a call works or waits. It throws to end that call.
using Poll = std::function<void()>;
inline constexpr std::chrono::milliseconds poll_interval{50};

/// The ranges that a random crop is drawn from, as in torchvision's RandomResizedCrop.
struct RandomCrop {
  std::array<double, 2> area{};   ///< As a fraction of the picture's area.
  std::array<double, 2> aspect{}; ///< Width over height.
};

/// What becomes of an image that is damaged or has failed.
enum class BadImages {
  skip,
  /// The image keeps its place. A damaged one has the pixels that could be recovered, and a failed
  /// one is black.
  fill,
};

struct Request {
  Output output{}; ///< Its memory is `host` or `cuda`, and its format has a single shape.
  bool channels_first = false;
  /// The number of images in each array. Zero means one image, in an array without a batch axis.
  std::size_t batch_size = 0;
  BadImages bad_images = BadImages::skip;

  // Unless empty, these have an entry for every Image::index, and override the output's.
  std::vector<Rect> crops{};
  std::vector<bool> mirrors{};

  std::optional<RandomCrop> random_crop{};
  bool random_mirror = false;
  /// This and an image's index determine all random choices for that image.
  std::uint64_t seed = 0;
};

/// What became of one image.
struct Report {
  std::uint64_t index = 0; ///< Its place in the list, or its frame number.
  std::int64_t timestamp = 0;
  std::size_t file_index = 0;    ///< As in Reader.
  std::uint64_t lost_frames = 0; ///< As in Frame.
  std::optional<Rect> crop{};
  bool mirror = false;
  // As in CameraFrame. The time is in seconds.
  std::optional<double> arrival{};
  bool follows_gap = false;

  Status status = Status::clean;
  Route route = Route::libjpeg;
  ErrorCode error = ErrorCode::none;
  int system_error = 0; ///< The errno, if its file could not be read.
  std::string reason{};

  /// Copies the status, route and error from a Frame, or from another Report.
  void take_outcome(const auto& outcome) {
    status = outcome.status;
    route = outcome.route;
    error = outcome.error;
    if (status != Status::clean) reason = outcome.reason;
  }
  void fail(ErrorCode code, std::string why) {
    status = Status::failed;
    error = code;
    reason = std::move(why);
  }
};

/// One image on its way into an array. It is clean until something is found wrong with it.
struct Image {
  Report report{};
  // If one of these is set, the packet has yet to be read from there.
  const std::string* path = nullptr;
  const Clip* clip = nullptr;
  Packet packet{};
  /// The header of an earlier frame. It is set for a video frame whose own header cannot be read.
  std::optional<FrameInfo> fallback_header{};
  std::optional<Size> size{}; ///< The size of its output, once that is known.
};

} // namespace mjpegcl::loader
