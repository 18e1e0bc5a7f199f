#include "kernel_routes/resize_tables.hpp"

#include "picture/sample_table.hpp"

#include <bit>
#include <cstring>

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

/// The taps of a sample may begin at the last place of a step.
std::size_t weights_for_a_sample(const picture::Axis& axis, int step) {
  return jpeg::round_up(axis.max_taps() + step - 1, step);
}

} // namespace

layout::TapTable ResizeTables::allot_taps(Extents& extents, const picture::Axis& axis, int step,
                                          int phase) {
  const TapsEntry* known = find_recent(taps_, [&](const TapsEntry& entry) {
    return entry.axis == axis && entry.step == step && entry.phase == phase;
  });
  if (known != nullptr) return known->table;
  const layout::TapTable table{
      .runs = take(extents.data, axis.length * sizeof(layout::TapRun)),
      .weights = take(extents.data,
                      axis.length * weights_for_a_sample(axis, step) * sizeof(std::int32_t))};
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

void ResizeTables::write(std::size_t number, std::uint8_t* input, picture::TapsCache& cache,
                         std::vector<std::uint32_t>& scratch) const {
  if (number >= taps_.size()) {
    const auto [output, offset] = samples_[number - taps_.size()];
    *at<picture::SampleTable>(input, offset) = picture::make_sample_table(*output);
    return;
  }
  const auto& [axis, step, phase, table] = taps_[number];
  const std::shared_ptr<const picture::Taps> taps = cache.get(axis);
  // The runs come first. The weights follow step by step, with those of all samples for each step.
  const std::size_t first_weight = (table.weights - table.runs) / sizeof(std::uint32_t);
  const int step_bits = std::countr_zero(static_cast<unsigned>(step));
  scratch.assign(first_weight + axis.length * weights_for_a_sample(axis, step), 0);
  for (int sample = 0; sample < axis.length; ++sample) {
    const int first = phase + taps->first(sample);
    int place = first & (step - 1);
    for (const std::int32_t weight : taps->weights(sample)) {
      const std::size_t group = std::size_t{1} * (place >> step_bits) * axis.length + sample;
      scratch[first_weight + group * step + (place++ & (step - 1))] = weight;
    }
    const layout::TapRun run{static_cast<std::uint32_t>(first >> step_bits),
                             static_cast<std::uint32_t>((place + step - 1) >> step_bits)};
    std::memcpy(&scratch[sample * sizeof run / sizeof scratch[0]], &run, sizeof run);
  }
  stream_table(scratch, input, table.runs);
}

} // namespace mjpegcl::kernel_routes
