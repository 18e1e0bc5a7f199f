#pragma once

#include "pipeline/batch_layout.hpp"
#include "pipeline/lane.hpp"

namespace mjpegcl::pipeline {

/// What suits frames like those of some batch.
struct Pace {
  std::size_t batch = 1;      ///< Frames that make a whole batch.
  std::size_t affordable = 1; ///< Frames whose output takes a quarter of the budget.
};

/// Frames that share buffers, transfers and launches. Add jobs, reserve, then run.
class Batch {
public:
  /// `packet_bytes` is about how many compressed bytes it will get.
  Batch(Engine& engine, std::size_t packet_bytes);

  /// Adds an examined job, or returns false if that would make the batch too large. The first job
  /// is always taken; if no budget could hold it, it goes to libjpeg-turbo or fails.
  bool add(Job& job);
  /// Takes the batch's memory from the budget. Returns false if there is too little just now.
  bool reserve();
  /// Takes each job as far as the kernels can. Job::next tells what is left to do.
  /// If `alone`, nothing else is in flight, and latency is all that matters.
  void run(Lane& lane, bool alone) noexcept;

  [[nodiscard]] std::span<Job* const> jobs() const { return jobs_; }
  /// Nothing if no frame has pixels.
  [[nodiscard]] std::optional<Pace> pace() const;

private:
  enum Role { input_pinned, input_device, index, scratch, output_host, output_device, role_count };

  /// Everything that add() changes, so that it can go back.
  struct Tally {
    Extents extents;
    std::size_t pixels = 0;
    std::size_t largest = 0; ///< The pixels of the largest frame.
    std::optional<Memory> output_memory;
  };

  void allot(Job& job);
  void restore(const Tally& tally);
  [[nodiscard]] std::array<opencl::BufferRequest, role_count> requests() const;
  /// SIZE_MAX if a buffer would be larger than the device allows.
  [[nodiscard]] std::size_t cost() const;

  void decode(Lane& lane, bool alone);
  std::vector<OutputLaunch> plan_output_launches(const cl::Buffer* own_output);
  void read_faults();
  void hand_over_output();

  Engine& engine_;
  std::size_t packet_bytes_;
  std::size_t byte_limit_;
  Tally tally_;
  std::vector<Job*> jobs_;
  std::vector<Slot> slots_;
  std::vector<opencl::BufferPool::Lease> buffers_; ///< By Role.
};

} // namespace mjpegcl::pipeline
