// Holds decoded pixels against libjpeg-turbo's.
#pragma once

#include "compare/pixel_difference.hpp"

#include <mjpegcl/options.hpp>
#include <mjpegcl/packet.hpp>

#include <deque>
#include <future>

namespace mjpegcl::bench {

/// Over all outputs of the frame. Throws WrongResult if one has another shape than libjpeg-turbo's.
compare::PixelDifference difference_from_libjpeg(const Frame& frame, const Packet& packet,
                                                 const Options& options);

/// Throws WrongResult unless there is no such difference.
void require_exact(const Frame& frame, const Packet& packet, const Options& options);

/// Checks frames on other threads, so that the decoder that they come from stays busy.
/// Both functions throw WrongResult.
class ExactnessCheck {
public:
  explicit ExactnessCheck(Options options) : options_{std::move(options)} {}

  void add(Frame frame, const Packet& packet);
  /// Waits, and returns how many frames have been checked.
  std::size_t finish();

private:
  void await_oldest();

  Options options_;
  std::deque<std::future<void>> pending_;
  std::size_t checked_ = 0;
};

/// How many frames of a clip to check, and which.
struct SpotCheck {
  static constexpr std::size_t max_frames = 16;

  /// A run of at least `frames`, so that the frames checked come from full batches.
  SpotCheck(std::size_t clip_frames, std::size_t frames);
  [[nodiscard]] bool checks(std::size_t index) const { return index % stride == 0; }

  std::size_t stride = 1;
  std::size_t run = 0;
};

} // namespace mjpegcl::bench
