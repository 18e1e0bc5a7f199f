// Where the pixels of a decoder's frames live: in a pooled buffer, or in the caller's memory.
#pragma once

#include "opencl/buffer_pool.hpp"
#include "picture/storage.hpp"

#include <mjpegcl/packet.hpp>

namespace mjpegcl {

/// Storage that may be on the device.
class BufferStorage : public Storage {
public:
  [[nodiscard]] virtual const cl::Buffer& buffer(std::size_t plane) const = 0;
  /// Tells that commands on `queue` may read the pixels.
  virtual void add_reader(const cl::CommandQueue& /*queue*/) {}
};

struct Destination : BufferStorage {
  struct Area {
    std::uint8_t* host = nullptr;
    cl::Buffer buffer{};
    std::size_t offset = 0;
    std::size_t size = 0; ///< From the offset on.
    std::size_t pitch = 0;
  };

  [[nodiscard]] const cl::Buffer& buffer(std::size_t plane) const override {
    return planes.at(plane).buffer;
  }

  /// Throws Error unless a planned frame fits, and `device` can write it.
  void check(const Frame& frame, const opencl::Device* device) const;

  /// Whether an event of `after` is still to come. Throws Error if one has failed.
  [[nodiscard]] bool is_busy() const;

  Memory memory = Memory::host;
  std::vector<Area> planes;
  cl::Context context; ///< Of the buffers.
  std::vector<cl::Event> after;
  std::shared_ptr<const void> owner;
};

/// Points a frame's planes at its destination.
void place_in(const std::shared_ptr<const Destination>& destination, Frame& frame);

enum class Direction { upload, download };

/// Copies the pixels between a frame in host memory and its like in device memory, and waits.
void transfer_pixels(Direction direction, const Frame& on_host, const Frame& on_device,
                     const cl::CommandQueue& queue);

/// The output buffer of one batch.
class PooledStorage : public BufferStorage {
public:
  explicit PooledStorage(opencl::BufferPool::Lease lease) : lease_{std::move(lease)} {}
  /// Leaves a marker in each reader's queue, which the pool waits for.
  ~PooledStorage() override;

  [[nodiscard]] const cl::Buffer& buffer(std::size_t /*plane*/) const override {
    return lease_->handle;
  }
  void add_reader(const cl::CommandQueue& queue) override;

private:
  opencl::BufferPool::Lease lease_;
  std::mutex mutex_;
  std::vector<cl::CommandQueue> readers_;
};

} // namespace mjpegcl
