#include "loader/augment.hpp"

#include "picture/format.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace mjpegcl::loader {
namespace {

/// Each image has a generator of its own, so the generator must be quick to seed.
using Random = std::minstd_rand;

Random random_for(std::uint64_t seed, std::uint64_t index) {
  std::seed_seq words{seed, seed >> 32, index, index >> 32};
  return Random{words};
}

/// The method of Szegedy et al., "Going deeper with convolutions", with the distribution that
/// torchvision gives it: ten tries for a rectangle that fits, and then the middle of the picture.
Rect draw_crop(const RandomCrop& ranges, Size picture, Random& random) {
  std::uniform_real_distribution share{ranges.area[0], ranges.area[1]};
  std::uniform_real_distribution log_aspect{std::log(ranges.aspect[0]), std::log(ranges.aspect[1])};
  const auto draw_margin = [&](int spare) {
    return std::uniform_int_distribution{0, spare}(random);
  };
  constexpr int tries = 10; // As in torchvision.
  for (int attempt = 0; attempt < tries; ++attempt) {
    const double area = share(random) * picture.width * picture.height;
    const double aspect = std::exp(log_aspect(random));
    const double width = std::round(std::sqrt(area * aspect));
    const double height = std::round(std::sqrt(area / aspect));
    if (std::min(width, height) < 1 || width > picture.width || height > picture.height) continue;
    const Size size{static_cast<int>(width), static_cast<int>(height)};
    return {draw_margin(picture.width - size.width), draw_margin(picture.height - size.height),
            size.width, size.height};
  }
  const auto at_most = [](double side, int whole) {
    return static_cast<int>(std::clamp<double>(std::round(side), 1, whole));
  };
  const int width = at_most(picture.height * ranges.aspect[1], picture.width);
  const int height = at_most(picture.width / ranges.aspect[0], picture.height);
  return {(picture.width - width) / 2, (picture.height - height) / 2, width, height};
}

} // namespace

void check_random_crop(const RandomCrop& ranges) {
  for (const auto& [least, most] : {ranges.area, ranges.aspect}) {
    if (least > 0 && least <= most && std::isfinite(most)) continue;
    throw Error{ErrorCode::invalid_argument,
                "each range of a random crop must be two positive numbers, the smaller first"};
  }
}

void choose_crop_and_mirror(const Request& request, const FrameInfo& header, Report& report) {
  const Output& output = request.output;
  report.crop = request.crops.empty() ? output.crop : request.crops.at(report.index);
  report.mirror = request.mirrors.empty() ? output.mirror : request.mirrors.at(report.index);
  if (!request.random_crop && !request.random_mirror) return;

  Random random = random_for(request.seed, report.index);
  const bool heads = std::bernoulli_distribution{}(random);
  if (request.random_mirror) report.mirror = heads;
  if (!request.random_crop) return;
  const Size picture = output_size(header, {.scale = output.scale, .upright = output.upright});
  Rect& crop = report.crop.emplace(draw_crop(*request.random_crop, picture, random));
  if (picture::is_420(output.format)) { // The corner must fall on a chroma sample.
    crop.x -= crop.x % 2;
    crop.y -= crop.y % 2;
  }
}

} // namespace mjpegcl::loader
