// A route, as the scheduler sees it.
#pragma once

#include "memory/buffer_pool.hpp"
#include "scheduler/job.hpp"

namespace mjpegcl::scheduler {

/// The buffers for those outputs of a batch that have no destination on the device. Each is null
/// if no output needs it. The planes of the outputs hold their offsets.
struct OutputBuffers {
  memory::Buffer* device = nullptr;
  memory::Buffer* cuda = nullptr;
  memory::Buffer* host = nullptr; ///< Pinned, if the back end has taken any job.
  std::size_t host_bytes = 0;
};

/// A back end's work on one batch.
class BatchDecoder {
public:
  static constexpr std::size_t max_buffers = 5;
  using Requests = std::array<memory::BufferRequest, max_buffers>;

  virtual ~BatchDecoder() = default;

  /// Takes a job whose next step is `decode`, or leaves it to libjpeg-turbo. Ignores any other.
  virtual void add(Job& job) = 0;
  /// Undoes the latest add().
  virtual void remove_last() = 0;
  /// The working memory that the jobs so far need, if their outputs for the host have this size.
  [[nodiscard]] virtual Requests requests(std::size_t host_bytes) const = 0;

  /// Writes the outputs of its jobs, and leaves those that it finds damaged to libjpeg-turbo.
  /// `working` has the buffers of requests(). No other batch has this `lane` meanwhile. If `alone`,
  /// nothing else is in flight, and latency is all that matters. Throws Error if the device fails.
  virtual void run(std::span<const memory::BufferPool::Lease> working, const OutputBuffers& outputs,
                   std::size_t lane, bool alone) = 0;
};

/// About half a millisecond's work for libjpeg-turbo, in Job::pixels().
inline constexpr std::size_t pixels_worth_a_thread = 250'000;

/// How much work keeps a back end busy.
struct Workload {
  /// A batch of this many Job::pixels() is worth its launches, and still overlaps with others.
  std::size_t batch_pixels = 0;
  std::size_t batch_host_bytes = SIZE_MAX; ///< Likewise, of outputs for host memory.
};

/// Any thread may call it.
class BackEnd {
public:
  virtual ~BackEnd() = default;

  [[nodiscard]] virtual Route route() const = 0;
  [[nodiscard]] virtual Workload workload() const = 0;
  /// `packet_bytes` is about how many compressed bytes the batch will get.
  virtual std::unique_ptr<BatchDecoder> start_batch(std::size_t packet_bytes) = 0;
};

/// The back end that leaves every job to libjpeg-turbo. Its batches are only output buffers.
std::unique_ptr<BackEnd> make_libjpeg_back_end();

} // namespace mjpegcl::scheduler
