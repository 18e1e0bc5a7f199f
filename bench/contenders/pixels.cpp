#include "contenders/pixels.hpp"

#include "contenders/contender.hpp"
#include "runtime/resources.hpp"

#include <mjpegcl/opencl.hpp>
#include <mjpegcl/reference.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace mjpegcl::bench {

compare::PixelDifference difference_from_libjpeg(const Frame& frame, const Packet& packet,
                                                 const Options& options) {
  const Frame expected = ReferenceDecoder{options}.decode(packet);
  compare::PixelDifference sum;
  for (std::size_t number = 0; number < expected.output_count(); ++number) {
    const auto difference =
        compare::pixel_difference(opencl::download(frame.output(number)), expected.output(number));
    if (!difference) {
      throw WrongResult{fmt::format("frame {} has another size than libjpeg-turbo's. {}",
                                    frame.index, frame.output(number).reason)};
    }
    sum += *difference;
  }
  return sum;
}

void require_exact(const Frame& frame, const Packet& packet, const Options& options) {
  if (const int largest = difference_from_libjpeg(frame, packet, options).largest; largest > 0)
    throw WrongResult{
        fmt::format("frame {} is up to {} off libjpeg-turbo's", frame.index, largest)};
}

void ExactnessCheck::add(Frame frame, const Packet& packet) {
  if (std::ssize(pending_) >= runtime::usable_cores()) await_oldest();
  // A frame in device memory keeps its whole batch's buffer, so it is let go as soon as it can be.
  const auto check = [this, packet](Frame decoded) {
    for (std::size_t number = 0; number < decoded.output_count(); ++number)
      decoded.output(number) = opencl::download(decoded.output(number));
    require_exact(decoded, packet, options_);
  };
  pending_.push_back(std::async(std::launch::async, check, std::move(frame)));
}

std::size_t ExactnessCheck::finish() {
  while (!pending_.empty()) await_oldest();
  return checked_;
}

void ExactnessCheck::await_oldest() {
  std::future<void> oldest = std::move(pending_.front());
  pending_.pop_front();
  oldest.get();
  ++checked_;
}

SpotCheck::SpotCheck(std::size_t clip_frames, std::size_t frames) {
  const std::size_t checked = std::min(clip_frames, max_frames);
  stride = std::max<std::size_t>(1, frames / checked);
  // A stride with a factor of the clip's length would meet the same frames again.
  while (std::gcd(stride, clip_frames) > 1) ++stride;
  run = stride * checked;
}

} // namespace mjpegcl::bench
