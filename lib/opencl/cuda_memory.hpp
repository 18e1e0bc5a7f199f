// Memory that both OpenCL and CUDA address. OpenCL cannot export a buffer, so CUDA allocates it and
// OpenCL imports it.
#pragma once

#include "cuda/memory.hpp"
#include "cuda/readers.hpp"
#include "opencl/external_memory.hpp"

#include <list>
#include <map>

namespace mjpegcl {

/// A range of an imported buffer.
struct SharedMemory {
  virtual ~SharedMemory() = default;

  opencl::ExternalMemory* external = nullptr;
  std::size_t offset = 0;
  std::size_t size = 0;
};

namespace opencl {

struct CudaBuffer {
  CudaBuffer(const Device& device, std::shared_ptr<const cuda::Gpu> gpu, std::size_t size)
      : mapping{std::move(gpu), size}, external{device, mapping.export_descriptor(),
                                                mapping.size()} {}

  /// The address for work in `context`, or in the primary one if that is null. It becomes a reader.
  std::uint8_t* lend(cuda::Readers& readers, cuda::Context context) const {
    readers.add(context != nullptr ? context : mapping.gpu().context());
    return mapping.address();
  }

  cuda::Mapping mapping;
  ExternalMemory external;
};

/// Deals out blocks of any size, which the app may keep for as long as it likes. A CudaBuffer takes
/// a millisecond to make and at least 2 MB, so small blocks share one, and empty ones are recycled.
/// Any thread may call it. It must be owned by a shared_ptr, since its blocks keep it alive.
class CudaHeap : public std::enable_shared_from_this<CudaHeap> {
  struct Segment;

public:
  struct Block : SharedMemory {
    /// As CudaBuffer::lend().
    [[nodiscard]] std::uint8_t* lend(cuda::Context context) const;

    Segment* segment = nullptr;
    mutable cuda::Readers readers;
  };

  CudaHeap(Device device, std::shared_ptr<const cuda::Gpu> gpu);

  std::shared_ptr<const Block> allocate(std::size_t size);
  /// Frees the segments that hold no block, and returns their size.
  std::size_t free_idle();

private:
  struct Segment {
    Segment(const Device& device, std::shared_ptr<const cuda::Gpu> gpu, std::size_t size);

    /// Returns the offset of the first gap that is large enough, and takes `size` bytes from it.
    std::optional<std::size_t> take(std::size_t size);
    void give_back(std::size_t offset, std::size_t size);
    [[nodiscard]] std::size_t size() const { return buffer.mapping.size(); }
    [[nodiscard]] bool is_empty() const { return !gaps.empty() && gaps.begin()->second == size(); }

    CudaBuffer buffer;
    std::map<std::size_t, std::size_t> gaps; ///< Sizes by offset. No two touch.
  };

  void give_back(std::list<Block>& block) noexcept;
  // The caller of these holds the mutex.
  bool place(Block& block, std::size_t size);
  void collect(std::size_t most_unread_bytes);
  std::size_t trim(std::size_t most_idle_bytes);

  runtime::Origin origin_;
  Device device_;
  std::shared_ptr<const cuda::Gpu> gpu_;

  std::mutex mutex_;
  std::list<Segment> segments_;
  std::list<Block>
      being_read_; ///< Dropped by the app, oldest first. They go ahead of the segments.
  std::size_t bytes_being_read_ = 0;
};

} // namespace opencl
} // namespace mjpegcl
