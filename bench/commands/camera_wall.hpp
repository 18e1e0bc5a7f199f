#pragma once

#include "contenders/library.hpp"

#include <mjpegcl/cameras.hpp>

#include <unordered_set>

namespace mjpegcl::bench {

/// Cameras that are each drawn into their tile of one mosaic in host memory.
class CameraWall {
public:
  static constexpr Size tile{160, 90};
  static constexpr int frame_rate = 30; ///< Of the mock cameras.

  CameraWall(const Options& options, const std::string& address, std::size_t count);

  /// Takes frames until the kernels run and every tile is drawn, and for `settling` more.
  void warm_up(Seconds settling);
  /// Returns the milliseconds from each frame's arrival to its pixels.
  std::vector<double> run(Seconds time);
  /// Frames that were dropped, damaged or lost, and connections that broke.
  [[nodiscard]] std::uint64_t mishaps() const;
  /// Stops the cameras. Each tile must then be libjpeg-turbo's of some frame of the clip.
  std::string verify(const Clip& clip);

  [[nodiscard]] Setup setup() const { return setup_of(decoder_.configuration()); }

private:
  HostPlane tile_of(std::size_t camera);

  std::size_t count_;
  std::size_t columns_;
  std::vector<std::uint8_t> pixels_;
  Decoder decoder_;
  Cameras cameras_{decoder_};
  RouteCounter tally_;
  std::optional<Route> latest_route_;
  std::unordered_set<std::uint32_t> shown_; ///< The cameras whose tile has been drawn.
};

} // namespace mjpegcl::bench
