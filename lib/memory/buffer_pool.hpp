// All of a decoder's large buffers, recycled and held to one budget.
#pragma once

#include "memory/device_memory.hpp"
#include "picture/storage.hpp"
#include "runtime/process.hpp"

#include <atomic>
#include <functional>
#include <list>
#include <mutex>

namespace mjpegcl::memory {

struct Buffer {
  BufferKind kind = BufferKind::heap;
  std::size_t size = 0;
  std::unique_ptr<Allocation> allocation{}; ///< Null until BufferPool::allocate().
  /// Set when its state is unknown after an error. It is then freed, not used again.
  bool spoiled = false;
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

  /// Without a device there are only heap buffers. It may be called again to add one, while no
  /// thread is asking for buffers. Returns the budget, which is at least what is leased.
  std::size_t configure(std::shared_ptr<DeviceMemory> device, std::size_t budget);

  /// After a reservation was refused, `listener` is called when a buffer next comes back. It runs
  /// on the thread that gives the buffer back, and must not call the pool.
  void set_listener(std::function<void()> listener);

  /// What the requests take from the budget. Sizes come in steps, so that buffers can be used
  /// again. SIZE_MAX if a buffer would be larger than the device allows.
  [[nodiscard]] std::size_t cost(std::span<const BufferRequest> requests) const;
  /// The budget, less what is leased or still read by the app's commands.
  [[nodiscard]] std::size_t available();
  [[nodiscard]] std::size_t peak();

  /// A lease for each request, or none if the budget lacks the room just now. It is quick: a new
  /// buffer gets its memory only from allocate(), since pinning takes 0.4 ms a megabyte.
  std::vector<Lease> try_reserve(std::span<const BufferRequest> requests);
  /// If the system refuses, frees the idle buffers and tries once more before it throws.
  void allocate(Buffer& buffer);

  /// Whether buffers that have come back wait for commands of the app's. Nothing announces the end
  /// of those, so whoever needs the memory calls collect_read_buffers() from time to time.
  [[nodiscard]] bool has_readers();
  void collect_read_buffers();

  /// Frees the idle buffers, and returns their size.
  std::size_t free_idle();
  /// Frees the idle buffers, and from now on each that comes back.
  void close() noexcept;

private:
  [[nodiscard]] std::size_t rounded(std::size_t size) const;
  [[nodiscard]] std::unique_ptr<Allocation> new_allocation(const Buffer& buffer) const;
  void give_back(Buffer* buffer) noexcept;
  /// The caller holds the mutex. Returns whether a buffer became idle.
  bool move_read_buffers_to_idle();
  void tell_listener();

  runtime::Origin origin_;
  std::shared_ptr<DeviceMemory> device_;
  std::size_t max_allocation_ = SIZE_MAX;
  std::size_t budget_ = 0;

  std::mutex listener_mutex_;
  std::function<void()> listener_;

  std::mutex mutex_;
  // A buffer moves between these by splicing, which cannot fail and keeps its address.
  std::list<Buffer> leased_;
  std::list<Buffer> being_read_;
  std::list<Buffer> idle_;    ///< The one that came back last is first.
  std::list<Buffer> evicted_; ///< To be freed ahead of the next allocation.
  std::size_t busy_bytes_ = 0;
  std::size_t idle_bytes_ = 0;
  std::size_t peak_ = 0;
  bool has_refused_ = false; ///< Since the listener was last called.
  bool closed_ = false;

  // In a child of fork() the pool is leaked on purpose, because freeing its buffers would call the
  // driver.
  std::atomic_flag is_kept_forever_;
  std::shared_ptr<BufferPool> self_;
};

/// An output buffer of one batch, which its frames share.
struct PooledStorage : Storage {
  explicit PooledStorage(BufferPool::Lease buffer) : lease{std::move(buffer)} {}

  BufferPool::Lease lease;
};

} // namespace mjpegcl::memory
