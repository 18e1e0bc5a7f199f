// Highway includes this file once for each instruction set, and picks one when the program runs.
#include "fallback/blend_rows.hpp"

#include "layout.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fallback/blend_rows.cpp"
#include <hwy/foreach_target.h>
// This must follow it.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mjpegcl::fallback::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Blends one byte of each row for every lane.
template <class Lanes>
HWY_INLINE void blend_vector(Lanes lanes, SourceRows rows, std::span<const std::int32_t> weights,
                             std::uint8_t* out) {
  const hn::Rebind<std::uint8_t, Lanes> bytes;
  auto sums = hn::Set(lanes, layout::WEIGHT_HALF);
  int row = 0;
  for (const std::int32_t weight : weights) {
    const auto samples = hn::PromoteTo(lanes, hn::LoadU(bytes, rows[row++]));
    sums = hn::Add(sums, hn::Mul(samples, hn::Set(lanes, weight)));
  }
  // DemoteTo() clamps each sample to the range of a byte.
  hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<layout::WEIGHT_BITS>(sums)), bytes, out);
}

void blend(SourceRows rows, std::span<const std::int32_t> weights, std::span<std::uint8_t> out) {
  const hn::CappedTag<std::int32_t, 16> lanes;
  const hn::CappedTag<std::int32_t, 1> one_lane;
  std::size_t at = 0;
  for (; at + hn::Lanes(lanes) <= out.size(); at += hn::Lanes(lanes))
    blend_vector(lanes, {rows.first + at, rows.pitch}, weights, &out[at]);
  for (; at < out.size(); ++at)
    blend_vector(one_lane, {rows.first + at, rows.pitch}, weights, &out[at]);
}

} // namespace
} // namespace mjpegcl::fallback::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mjpegcl::fallback {

HWY_EXPORT(blend);

void blend_rows(SourceRows source, const picture::Taps& taps, int y, std::span<std::uint8_t> out) {
  HWY_DYNAMIC_DISPATCH(blend)({source[taps.first(y)], source.pitch}, taps.weights(y), out);
}

} // namespace mjpegcl::fallback
#endif
