// The taps and the tables of samples that the resizes of a batch upload.
#pragma once

#include "kernel_routes/batch_layout.hpp"

namespace mjpegcl::kernel_routes {

/// Resizes that need the same table share one copy of it.
class ResizeTables {
public:
  /// Gives the taps of an axis their room. The kernel takes `step` source samples at a time, a
  /// power of two, and the axis begins `phase` samples into its first step.
  layout::TapTable allot_taps(Extents& extents, const picture::Axis& axis, int step, int phase);
  /// Gives the table of an output's floating-point samples its room. `output` must outlive write().
  std::size_t allot_samples(Extents& extents, const Output& output);
  /// Forgets the tables that lie outside these extents, after they have been set back.
  void shrink_to(const Extents& extents);

  [[nodiscard]] std::size_t count() const { return taps_.size() + samples_.size(); }
  /// Writes one of the tables to `input`. Threads may write different ones at the same time,
  /// each with a `scratch` of its own.
  void write(std::size_t number, std::uint8_t* input, picture::TapsCache& cache,
             std::vector<std::uint32_t>& scratch) const;

private:
  struct TapsEntry {
    picture::Axis axis;
    int step;
    int phase;
    layout::TapTable table;
  };
  struct SamplesEntry {
    const Output* output;
    std::size_t offset;
  };

  std::vector<TapsEntry> taps_;
  std::vector<SamplesEntry> samples_;
};

} // namespace mjpegcl::kernel_routes
