#include "commands/pixel_errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace mjpegcl::cli {
namespace {

std::string describe_shape(const Frame& frame) {
  if (frame.status == Status::failed) return "no picture (" + frame.reason + ")";
  std::string text;
  for (const Plane& plane : std::span{frame.planes}.first(frame.plane_count))
    text += fmt::format("{}{}x{}", text.empty() ? "" : "+", plane.width, plane.height);
  return text;
}

} // namespace

PixelErrors measure_errors(const Frame& ours, const Frame& theirs, const Origin& origin) {
  if (const auto shape = describe_shape(ours); shape != describe_shape(theirs)) {
    return {.first =
                Difference{origin, shape + " against libjpeg-turbo's " + describe_shape(theirs)}};
  }
  PixelErrors errors;
  for (std::size_t index = 0; index < ours.plane_count; ++index) {
    const Plane& plane = ours.planes.at(index);
    errors.samples += plane.row_bytes * plane.height;
    for (int y = 0; y < plane.height; ++y) {
      const Bytes our_row = plane.row(y);
      const Bytes their_row = theirs.planes.at(index).row(y);
      if (std::equal(our_row.begin(), our_row.end(), their_row.begin())) continue;
      for (std::size_t at = 0; at < our_row.size(); ++at) {
        const int error = std::abs(our_row[at] - their_row[at]);
        errors.largest = std::max(errors.largest, error);
        errors.sum_of_squares += error * error;
        if (error == 0 || errors.first) continue;
        const auto x = static_cast<int>(at * plane.width / plane.row_bytes);
        errors.first = {origin, {}, index, x, y, our_row[at], their_row[at]};
      }
    }
  }
  return errors;
}

} // namespace mjpegcl::cli
