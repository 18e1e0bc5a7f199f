#pragma once

#include "scheduler/output_layout.hpp"

namespace mjpegcl::scheduler {

/// The sizes that suit frames like those of a given batch.
struct BatchSize {
  /// How many are worth starting another lane for. Batches of tiny frames grow longer than that
  /// only while all lanes are busy, so an app that keeps few frames in flight still uses several
  /// lanes.
  [[nodiscard]] std::size_t enough_frames() const { return std::min<std::size_t>(frames, 512); }

  std::size_t frames = 1;            ///< That make a whole batch.
  std::size_t affordable_frames = 1; ///< Whose outputs take a quarter of the budget.
};

/// Jobs that get their memory together and run together. Add jobs, reserve, then run.
class Batch {
public:
  /// `packet_bytes` is about how many compressed bytes it will get.
  Batch(Engine& engine, std::size_t packet_bytes);

  /// Adds an examined job, or returns false if that would make the batch too large. The first job
  /// is always taken; if no budget could hold it, it goes to libjpeg-turbo or loses outputs.
  bool add(Job& job);
  /// Takes the batch's memory from the budget. Returns false if there is too little just now.
  bool reserve();
  /// Takes each job as far as the back end can. Job::next tells what is left to do.
  void run(std::size_t lane, bool alone) noexcept;

  [[nodiscard]] std::span<Job* const> jobs() const { return jobs_; }
  /// Nothing if no frame has pixels.
  [[nodiscard]] std::optional<BatchSize> suitable_size() const;

private:
  /// The first buffers. The back end's working memory follows them.
  enum Role { host_outputs, device_outputs, cuda_outputs, role_count };
  using Requests = std::array<memory::BufferRequest, role_count + BatchDecoder::max_buffers>;

  /// A copy of everything that add() changes, so that an add() can be undone.
  struct Totals {
    OutputExtents outputs;
    std::size_t pixels = 0;
    std::size_t largest_frame = 0; ///< In pixels.
    bool uses_back_end = false;    ///< Whether any job is not left to libjpeg-turbo.
  };

  [[nodiscard]] Requests requests() const;
  [[nodiscard]] bool is_too_large() const;
  void make_smaller(Job& job) const;

  void allocate(memory::Buffer& buffer);
  void decode(std::size_t lane, bool alone);
  void fall_back(const Error& failure);

  Engine& engine_;
  runtime::ExitDelay exit_delay_;
  BackEnd& back_end_;
  Workload workload_;
  std::unique_ptr<BatchDecoder> decoder_;
  std::size_t byte_limit_;
  Totals totals_;
  std::vector<Job*> jobs_;
  std::vector<memory::BufferPool::Lease> buffers_; ///< In the order of requests().
};

} // namespace mjpegcl::scheduler
