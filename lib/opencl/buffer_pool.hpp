// All of a decoder's large buffers, recycled and held to one budget.
#pragma once

#include "opencl/device.hpp"

#include <list>
#include <memory>
#include <mutex>
#include <span>

namespace mjpegcl::opencl {

enum class BufferKind {
  heap,   ///< Plain host memory, for a decoder without a device.
  device, ///< For kernels only.
  pinned, ///< Host memory that the device reaches at full speed. Mapped while no kernel uses it.
};

struct Buffer {
  BufferKind kind = BufferKind::heap;
  std::size_t size = 0;
  cl::Buffer handle{};
  std::uint8_t* host = nullptr;
  /// Commands of the app's. The buffer is not used again until they have run.
  std::vector<cl::Event> readers{};
  /// Set when its state is unknown after an error. It is then freed, not used again.
  bool spoiled = false;

  [[nodiscard]] bool is_allocated() const { return host != nullptr || handle() != nullptr; }
};

struct BufferRequest {
  BufferKind kind = BufferKind::heap;
  std::size_t size = 0; ///< Zero asks for nothing.
};

/// Any thread may call it. It must be owned by a shared_ptr, since its leases keep it alive.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
public:
  struct GiveBack {
    std::shared_ptr<BufferPool> pool;
    void operator()(Buffer* buffer) const noexcept { pool->give_back(buffer); }
  };
  using Lease = std::unique_ptr<Buffer, GiveBack>;

  /// Without a device there are only heap buffers.
  BufferPool(const Device* device, std::size_t budget);

  /// What a request takes from the budget. Sizes come in steps, so that buffers can be used again.
  [[nodiscard]] std::size_t cost(std::size_t size) const;
  /// The budget, less what is leased or still read by the app's commands.
  [[nodiscard]] std::size_t available();
  [[nodiscard]] std::size_t peak();

  /// A lease for each request, or none if the budget lacks the room just now. It is quick: a new
  /// buffer gets its memory only from allocate(), since pinning takes 0.4 ms a megabyte.
  std::vector<Lease> try_reserve(std::span<const BufferRequest> requests);
  void allocate(Buffer& buffer);

  /// Frees the idle buffers, and from now on each that comes back.
  void close() noexcept;

private:
  void give_back(Buffer* buffer) noexcept;
  void free_memory(std::list<Buffer>& buffers) noexcept;
  void collect_read_buffers();

  cl::Context context_;
  cl::CommandQueue queue_; ///< For mapping.
  std::size_t max_allocation_;
  std::size_t budget_;

  std::mutex mutex_;
  // A buffer moves between these by splicing, which cannot fail and keeps its address.
  std::list<Buffer> leased_;
  std::list<Buffer> being_read_;
  std::list<Buffer> idle_;    ///< The one that came back last is first.
  std::list<Buffer> evicted_; ///< To be freed ahead of the next allocation.
  std::size_t busy_bytes_ = 0;
  std::size_t idle_bytes_ = 0;
  std::size_t peak_ = 0;
  bool closed_ = false;
};

} // namespace mjpegcl::opencl
