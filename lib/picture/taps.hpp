// The weights of a resize, for the kernels and the libjpeg route alike.
//
// A resize treats rows and columns separately. Each sample that it makes is a weighted sum of some
// neighbouring source samples, its taps. Halving 8 samples with the bilinear filter, for example,
// makes sample 1 of the source samples 1 to 4, with the weights 1/8, 3/8, 3/8 and 1/8.
#pragma once

#include <mjpegcl/types.hpp>

#include <compare>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

namespace mjpegcl::picture {

/// One direction of a resize.
struct Axis {
  int source_length = 0;
  int length = 0;
  Filter filter = Filter::bilinear;
  // The weights of a filter are not quite symmetric, so in general these two do not cancel out.
  bool reverses_source = false;
  bool reverses_result = false;

  auto operator<=>(const Axis&) const = default;

  [[nodiscard]] bool changes_nothing() const {
    return length == source_length && reverses_source == reverses_result;
  }
  /// No sample has more taps than this. It is known without computing them.
  [[nodiscard]] int max_taps() const;
};

/// The taps of every sample of an axis. Weights have layout::WEIGHT_BITS fractional bits.
class Taps {
public:
  explicit Taps(const Axis& axis);

  /// The first source sample that `sample` is made of.
  [[nodiscard]] int first(int sample) const { return runs_[sample].first; }
  /// The weights of that source sample and of those after it.
  [[nodiscard]] std::span<const std::int32_t> weights(int sample) const {
    return {&weights_[runs_[sample].offset], runs_[sample].count};
  }
  [[nodiscard]] std::size_t bytes() const;

private:
  struct Run {
    int first;
    std::uint32_t count;
    std::uint32_t offset; ///< In weights_.
  };

  std::vector<Run> runs_;
  std::vector<std::int32_t> weights_;
};

/// Keeps the taps of recent axes. Even random crops meet the same lengths again and again, since
/// taps do not depend on where a crop lies. Any thread may call it.
class TapsCache {
public:
  std::shared_ptr<const Taps> get(const Axis& axis);

private:
  std::shared_mutex mutex_;
  std::map<Axis, std::shared_ptr<const Taps>> known_;
  std::size_t bytes_ = 0;
};

} // namespace mjpegcl::picture
