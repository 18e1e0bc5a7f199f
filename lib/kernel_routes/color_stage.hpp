// The renderings of a batch: from component planes to pixels in a byte format.
#pragma once

#include "kernel_routes/launch.hpp"
#include "kernel_routes/picture_grid.hpp"

namespace mjpegcl::kernel_routes {

class ColorStage {
public:
  /// Chooses a kernel for each rendering of the slots, and sets their `fused_rendering`.
  ColorStage(const opencl::Device& device, std::span<Slot> slots);

  /// Writes the Rendering records to `input`, and deals them out to launches.
  void write_records(std::uint8_t* input, const Extents& extents, const BatchBuffers& buffers);
  void enqueue(Lane& lane, const BatchBuffers& buffers, const Extents& extents,
               const PictureGrid& pictures) const;

private:
  struct Item {
    Variant variant;
    const Slot* slot;
    const picture::Rendering* rendering;
  };

  bool is_cpu_;
  std::vector<Item> items_; ///< In the order of their records.
  std::vector<Launch> launches_;
};

} // namespace mjpegcl::kernel_routes
