#include "kernel_routes/resize_tables.hpp"

#include "picture/sample_table.hpp"

namespace mjpegcl::kernel_routes {
namespace {

/// Only the latest entries are searched, so that a batch of random crops is laid out in linear
/// time.
template <typename Entry, typename Predicate>
const Entry* find_recent(const std::vector<Entry>& entries, Predicate matches) {
  constexpr std::size_t searched = 32;
  const auto recent = std::span{entries}.last(std::min(entries.size(), searched));
  const auto found = std::ranges::find_if(recent, matches);
  return found != recent.end() ? &*found : nullptr;
}

} // namespace

layout::TapTable ResizeTables::allot_taps(Extents& extents, const picture::Axis& axis, int step,
                                          int phase) {
  const TapsEntry* known = find_recent(taps_, [&](const TapsEntry& entry) {
    return entry.axis == axis && entry.step == step && entry.phase == phase;
  });
  if (known != nullptr) return known->table;
  // The taps of a sample may begin at the last place of a step.
  const std::size_t weights_a_sample = jpeg::round_up(axis.max_taps() + step - 1, step);
  const layout::TapTable table{
      .runs = take(extents.data, axis.length * sizeof(layout::TapRun)),
      .weights = take(extents.data, axis.length * weights_a_sample * sizeof(std::int32_t))};
  taps_.push_back({axis, step, phase, table});
  return table;
}

std::size_t ResizeTables::allot_samples(Extents& extents, const Output& output) {
  const SamplesEntry* known = find_recent(samples_, [&](const SamplesEntry& entry) {
    return picture::have_same_sample_table(*entry.output, output);
  });
  if (known != nullptr) return known->offset;
  samples_.push_back({&output, take(extents.data, sizeof(picture::SampleTable))});
  return samples_.back().offset;
}

void ResizeTables::shrink_to(const Extents& extents) {
  std::erase_if(taps_, [&](const TapsEntry& entry) { return entry.table.runs >= extents.data; });
  std::erase_if(samples_, [&](const SamplesEntry& entry) { return entry.offset >= extents.data; });
}

void ResizeTables::write(std::size_t number, std::uint8_t* input, picture::TapsCache& cache) const {
  if (number >= taps_.size()) {
    const auto [output, offset] = samples_[number - taps_.size()];
    *at<picture::SampleTable>(input, offset) = picture::make_sample_table(*output);
    return;
  }
  const auto& [axis, step, phase, table] = taps_[number];
  const std::shared_ptr<const picture::Taps> taps = cache.get(axis);
  for (int sample = 0; sample < axis.length; ++sample) {
    const std::span<const std::int32_t> weights = taps->weights(sample);
    const int first = phase + taps->first(sample);
    const int steps = jpeg::divide_up(first % step + static_cast<int>(weights.size()), step);
    at<layout::TapRun>(input, table.runs)[sample] = {static_cast<std::uint32_t>(first / step),
                                                     static_cast<std::uint32_t>(steps)};
    std::int32_t* out = at<std::int32_t>(input, table.weights) + sample * step;
    int tap = -(first % step);
    for (int done = 0; done < steps; ++done, out += axis.length * step) {
      for (int place = 0; place < step; ++place, ++tap) {
        out[place] = tap >= 0 && tap < std::ssize(weights) ? weights[tap] : 0;
      }
    }
  }
}

} // namespace mjpegcl::kernel_routes
