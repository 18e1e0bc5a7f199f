#include "contenders/pixels.hpp"

#include "contenders/contender.hpp"
#include "measure/threads.hpp"

#include <mjpegcl/opencl.hpp>
#include <mjpegcl/reference.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace mjpegcl::bench {
namespace {

Distance distance(Bytes row, Bytes expected) {
  Distance result{.samples = row.size()};
  if (std::equal(row.data(), row.data() + row.size(), expected.data())) return result;
  for (std::size_t at = 0; at < row.size(); ++at) {
    const int error = std::abs(row[at] - expected[at]);
    result += {.largest = error, .squared_error = 1.0 * error * error};
  }
  return result;
}

Distance distance(const Frame& frame, const Frame& expected) {
  if (frame.plane_count != expected.plane_count) {
    throw WrongResult{fmt::format("frame {} has {} planes, not {}. {}", frame.index,
                                  frame.plane_count, expected.plane_count, frame.reason)};
  }
  Distance result;
  for (std::size_t index = 0; index < frame.plane_count; ++index) {
    const Plane& plane = frame.planes[index];
    const Plane& model = expected.planes[index];
    if (plane.row_bytes != model.row_bytes || plane.height != model.height)
      throw WrongResult{fmt::format("frame {} has another size than libjpeg-turbo's", frame.index)};
    for (int y = 0; y < plane.height; ++y) result += distance(plane.row(y), model.row(y));
  }
  return result;
}

} // namespace

Distance& Distance::operator+=(const Distance& more) {
  samples += more.samples;
  largest = std::max(largest, more.largest);
  squared_error += more.squared_error;
  return *this;
}

double Distance::psnr() const {
  return 10 * std::log10(255.0 * 255 * samples / squared_error);
}

Distance distance_from_libjpeg(const Frame& frame, const Packet& packet, const Options& options) {
  const Frame expected = ReferenceDecoder{options}.decode(packet);
  Distance result;
  for (std::size_t number = 0; number < expected.output_count(); ++number)
    result += distance(opencl::download(frame.output(number)), expected.output(number));
  return result;
}

void require_exact(const Frame& frame, const Packet& packet, const Options& options) {
  if (const int largest = distance_from_libjpeg(frame, packet, options).largest; largest > 0)
    throw WrongResult{
        fmt::format("frame {} is up to {} off libjpeg-turbo's", frame.index, largest)};
}

void ExactnessCheck::add(Frame frame, const Packet& packet) {
  if (std::ssize(pending_) >= core_count()) await_oldest();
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

Spot::Spot(std::size_t clip_frames, std::size_t frames) {
  const std::size_t checked = std::min(clip_frames, max_frames);
  stride = std::max<std::size_t>(1, frames / checked);
  // A stride with a factor of the clip's length would meet the same frames again.
  while (std::gcd(stride, clip_frames) > 1) ++stride;
  run = stride * checked;
}

} // namespace mjpegcl::bench
