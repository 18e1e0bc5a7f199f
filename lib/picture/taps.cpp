// To give Pillow's bytes, every step here rounds as it does there: the arithmetic is in double, and
// the build forbids fused multiply-adds.
#include "picture/taps.hpp"

#include "layout.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace mjpegcl::picture {
namespace {

/// How far from its centre a filter reaches, in samples, before it is widened.
double radius(Filter filter) {
  switch (filter) {
  case Filter::box: return 0.5;
  case Filter::bilinear: return 1;
  case Filter::bicubic: return 2;
  case Filter::lanczos: break;
  }
  return 3;
}

/// Keys' cubic convolution with a = -1/2, for a distance below 2.
double cubic(double distance) {
  if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1;
  return (((distance - 5) * distance + 8) * distance - 4) / -2;
}

double sinc(double x) {
  const double angle = x * std::numbers::pi;
  return x == 0 ? 1 : std::sin(angle) / angle;
}

double response(Filter filter, double offset) {
  const double distance = std::abs(offset);
  // A sample that lies exactly between two boxes belongs to the earlier one.
  if (distance >= radius(filter)) return filter == Filter::box && offset == radius(filter) ? 1 : 0;
  switch (filter) {
  case Filter::box: return 1;
  case Filter::bilinear: return 1 - distance;
  case Filter::bicubic: return cubic(distance);
  case Filter::lanczos: break;
  }
  return sinc(offset) * sinc(offset / 3);
}

/// Source samples for each sample of the result.
double step(const Axis& axis) {
  return 1.0 * axis.source_length / axis.length;
}

/// A filter that shrinks is widened, so that it takes in every source sample.
double widening(const Axis& axis) {
  return std::max(step(axis), 1.0);
}

int round_half_up(double position) {
  return static_cast<int>(std::floor(position + 0.5));
}

/// Fills in the responses of the source samples under the filter, and returns the first of those.
/// The filter is cut off at the edges of the source.
int respond(const Axis& axis, int sample, std::vector<double>& responses) {
  if (axis.length == axis.source_length) {
    responses = {1};
    return sample;
  }
  const double center = (sample + 0.5) * step(axis);
  const double reach = radius(axis.filter) * widening(axis);
  const double narrowing = 1 / widening(axis);
  const int first = std::max(round_half_up(center - reach), 0);
  const int end = std::min(round_half_up(center + reach), axis.source_length);
  responses.clear();
  for (int source = first; source < end; ++source) {
    responses.push_back(response(axis.filter, (source - center + 0.5) * narrowing));
  }
  return first;
}

/// Rounds half away from zero.
std::int32_t to_fixed_point(double weight) {
  return static_cast<std::int32_t>(weight * (1 << layout::WEIGHT_BITS) +
                                   std::copysign(0.5, weight));
}

} // namespace

int Axis::max_taps() const {
  if (length == source_length) return 1;
  return std::min(static_cast<int>(2 * radius(filter) * widening(*this)) + 2, source_length);
}

Taps::Taps(const Axis& axis) {
  runs_.reserve(axis.length);
  std::vector<double> responses;
  for (int sample = 0; sample < axis.length; ++sample) {
    int first = respond(axis, sample, responses);
    const double total = std::accumulate(responses.begin(), responses.end(), 0.0);
    const auto offset = static_cast<std::uint32_t>(weights_.size());
    for (const double part : responses) {
      weights_.push_back(total == 0 ? 0 : to_fixed_point(part / total));
    }
    while (weights_.size() > offset + 1 && weights_.back() == 0) weights_.pop_back();

    const auto count = static_cast<std::uint32_t>(weights_.size() - offset);
    if (axis.reverses_source) {
      first = axis.source_length - first - static_cast<int>(count);
      std::reverse(weights_.begin() + offset, weights_.end());
    }
    runs_.push_back({first, count, offset});
  }
  if (axis.reverses_result) std::ranges::reverse(runs_);
}

std::size_t Taps::bytes() const {
  return runs_.capacity() * sizeof(Run) + weights_.capacity() * sizeof(std::int32_t);
}

std::shared_ptr<const Taps> TapsCache::get(const Axis& axis) {
  {
    const std::shared_lock reading{mutex_};
    if (const auto found = known_.find(axis); found != known_.end()) return found->second;
  }
  auto taps = std::make_shared<const Taps>(axis);

  const std::scoped_lock writing{mutex_};
  constexpr std::size_t most_bytes = std::size_t{32} << 20;
  if (bytes_ > most_bytes) {
    known_.clear();
    bytes_ = 0;
  }
  if (known_.emplace(axis, taps).second) bytes_ += taps->bytes();
  return taps;
}

} // namespace mjpegcl::picture
