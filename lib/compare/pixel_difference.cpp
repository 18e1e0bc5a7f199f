#include "compare/pixel_difference.hpp"

#include <algorithm>
#include <cmath>

namespace mjpegcl::compare {

PixelDifference& PixelDifference::operator+=(const PixelDifference& more) {
  if (!first) first = more.first;
  largest = std::max(largest, more.largest);
  sum_of_squares += more.sum_of_squares;
  samples += more.samples;
  return *this;
}

double PixelDifference::psnr() const {
  constexpr double peak = 255;
  if (sum_of_squares == 0) return HUGE_VAL;
  return 10 * std::log10(peak * peak * static_cast<double>(samples) /
                         static_cast<double>(sum_of_squares));
}

std::optional<PixelDifference> pixel_difference(const Frame& ours, const Frame& theirs) {
  if (ours.plane_count != theirs.plane_count) return std::nullopt;
  PixelDifference difference;
  for (std::size_t index = 0; index < ours.plane_count; ++index) {
    const Plane& plane = ours.planes.at(index);
    const Plane& model = theirs.planes.at(index);
    if (plane.row_bytes != model.row_bytes || plane.height != model.height) return std::nullopt;
    difference.samples += plane.row_bytes * plane.height;
    for (int y = 0; y < plane.height; ++y) {
      const Bytes our_row = plane.row(y);
      const Bytes their_row = model.row(y);
      if (std::equal(our_row.begin(), our_row.end(), their_row.begin())) continue;
      for (std::size_t at = 0; at < our_row.size(); ++at) {
        const int error = std::abs(our_row[at] - their_row[at]);
        difference.largest = std::max(difference.largest, error);
        difference.sum_of_squares += static_cast<std::uint64_t>(error) * error;
        if (error == 0 || difference.first) continue;
        const auto x = static_cast<int>(at * plane.width / plane.row_bytes);
        difference.first = {index, x, y, our_row[at], their_row[at]};
      }
    }
  }
  return difference;
}

} // namespace mjpegcl::compare
