// Any number of cameras on one decoder. Each is reconnected when it fails, gives its newest frame,
// and gets an equal turn. Link mjpegcl::input for it.
//
//   mjpegcl::Decoder decoder;
//   mjpegcl::Cameras cameras{decoder};
//   const mjpegcl::Output tile{.size = {640, 360}};
//   const auto door = cameras.add("http://192.168.0.20/video", {.outputs = {tile}});
//   while (running) {
//     if (const auto shot = cameras.next(100ms)) show(shot->camera, shot->frame);
//   }
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl {

struct CameraOptions {
  /// As Packet::outputs. A camera has one frame in the decoder at a time, so each output may have
  /// one destination for good, such as a tile of a mosaic.
  std::vector<Output> outputs{};
  /// If set, it may change each packet that is about to be decoded, such as to give it a new
  /// destination. It is called on any thread, one call at a time, and must not call the Cameras.
  /// If it throws, the frame counts as damaged, and is not decoded.
  std::function<void(Packet&)> prepare{};
  /// Its `reconnect` is always on, and `interrupted` is not used. `on_trouble` also hears of a
  /// failure that makes the camera give up, and must not throw.
  ReaderOptions reader{};
};

struct CameraFrame {
  std::uint32_t camera = 0; ///< As add() returned it.
  Frame frame{};
  std::chrono::steady_clock::time_point arrival{}; ///< When its last byte had been read.
  /// Whether frames were dropped or lost since the camera's previous one, or it was away.
  bool follows_gap = false;
};

struct CameraStatus {
  bool is_connected = false;  ///< It has sent a frame since its latest trouble.
  bool has_given_up = false;  ///< Trying again would not help: see ReaderOptions::reconnect.
  std::uint64_t received = 0; ///< Frames that have arrived.
  std::uint64_t dropped = 0;  ///< Those of them that a newer one replaced before they were decoded.
  std::uint64_t damaged = 0;  ///< Those of them that were not clean.
  std::uint64_t lost = 0;     ///< Frames that the camera sent and that did not arrive.
  std::uint64_t reconnects = 0;
  ErrorCode error = ErrorCode::none; ///< Of the latest trouble, even if that is over.
  std::string reason{};
};

/// Each camera is read on a thread of its own, so its trouble delays no other. Frames are decoded
/// only as fast as next() is called. When that lags, each camera keeps just its newest frame, and
/// the cameras take turns. Any threads may call it at once.
class MJPEGCL_API Cameras {
public:
  /// The decoder must outlive it, and nothing else may feed it meanwhile.
  explicit Cameras(Decoder& decoder);
  Cameras(Cameras&&) noexcept;
  Cameras& operator=(Cameras&&) noexcept;
  ~Cameras();

  /// Takes what a Reader takes, and returns at once; status() tells how connecting goes. A file
  /// stands in for a camera: it plays in a loop at its own pace. No number is given out twice.
  std::uint32_t add(const std::string& input, CameraOptions options = {});
  /// On return, no frame of that camera is written or given out any more. Like status(), it throws
  /// Error if there is no such camera.
  void remove(std::uint32_t camera);
  [[nodiscard]] CameraStatus status(std::uint32_t camera) const;

  /// The next frame of any camera, if one is ready within `timeout`. Throws as Decoder::receive().
  std::optional<CameraFrame> next(std::chrono::nanoseconds timeout);

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace mjpegcl
