// The resizes of a batch: from renderings to the outputs that are not renderings themselves.
#pragma once

#include "kernel_routes/launch.hpp"
#include "kernel_routes/resize_tables.hpp"

namespace mjpegcl::kernel_routes {

class ResizeStage {
public:
  /// Gives room to the resizes of the slot's job.
  void allot(const Slot& slot, Extents& extents);
  /// Forgets the resizes that lie outside these extents, after they have been set back.
  void shrink_to(const Extents& extents);

  [[nodiscard]] const ResizeTables& tables() const { return tables_; }
  /// Writes the Resize records to `input`, and deals them out to launches.
  void write_records(std::uint8_t* input, std::span<const Slot> slots, const Extents& extents,
                     const BatchBuffers& buffers);
  void enqueue(Lane& lane, const BatchBuffers& buffers, const Extents& extents) const;

private:
  /// The offsets are as in layout::Resize, but those in scratch count from the resizes' own room.
  struct Item {
    std::size_t slot = 0;
    const picture::Resize* resize = nullptr;
    std::size_t transposed = 0;
    std::size_t transposed_pitch = 0;
    std::size_t narrowed = 0;
    std::size_t narrowed_pitch = 0;
    layout::TapTable across{};
    layout::TapTable down{};
    std::size_t sample_table = 0;
  };

  static layout::Resize describe(const Item& item, const Slot& slot, const Extents& extents,
                                 const BatchBuffers& buffers, Launch& launch);

  ResizeTables tables_;
  std::vector<Item> items_;
  std::vector<Launch> launches_;
};

} // namespace mjpegcl::kernel_routes
