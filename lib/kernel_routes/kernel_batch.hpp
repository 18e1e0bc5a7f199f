#pragma once

#include "kernel_routes/back_end.hpp"
#include "kernel_routes/color_stage.hpp"
#include "kernel_routes/resize_stage.hpp"

namespace mjpegcl::kernel_routes {

/// Runs one batch on the device. It lays the batch out, prepares the input on the CPU's threads,
/// uploads it, launches each stage over all pictures, and reads the faults that the kernels found.
class KernelBatch final : public scheduler::BatchDecoder {
public:
  KernelBatch(BackEnd& back_end, std::size_t packet_bytes);

  void add(Job& job) override;
  void remove_last() override;
  [[nodiscard]] Requests requests(std::size_t host_bytes) const override;
  void run(std::span<const memory::BufferPool::Lease> working,
           const scheduler::OutputBuffers& outputs, std::size_t lane, bool alone) override;

  /// The working buffers, in the order of requests().
  enum Role { input_pinned, input_device, index, scratch, host_outputs_device };
  [[nodiscard]] std::span<const Slot> slots() const { return slots_; }

private:
  [[nodiscard]] std::size_t staging_threads() const;
  void stage(std::uint8_t* input, std::size_t lane, bool alone);
  void stage_slot(const Slot& slot, std::uint8_t* input, scheduler::Workspace& workspace) const;
  void enqueue(Lane& lane, const BatchBuffers& buffers, const ColorStage& colors,
               std::size_t host_bytes) const;
  void enqueue_idct(Lane& lane, const BatchBuffers& buffers, const PictureGrid& grid) const;
  void read_faults(std::uint8_t* input);

  BackEnd& back_end_;
  std::size_t packet_bytes_;
  Extents extents_;
  Extents before_last_;
  std::vector<Slot> slots_;
  ResizeStage resizes_;
};

} // namespace mjpegcl::kernel_routes
