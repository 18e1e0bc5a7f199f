// OpenCL's buffers: the decoder's own, and those that the app gives as destinations.
#pragma once

#include "memory/buffer_pool.hpp"
#include "opencl/device.hpp"
#include "picture/destination.hpp"

namespace mjpegcl::opencl {

class Allocation : public memory::Allocation {
public:
  /// `queue` is for mapping, and is used until the allocation is freed.
  Allocation(const cl::Context& context, cl::CommandQueue queue, memory::BufferKind kind,
             std::size_t size);
  ~Allocation() override;

  /// Tells that commands on `queue` may read the memory. Any thread may call it.
  void add_reader(const cl::CommandQueue& queue);
  /// Leaves a marker in each reader's queue.
  bool note_readers() noexcept override;
  bool is_being_read() noexcept override;

  cl::Buffer handle;

private:
  cl::CommandQueue queue_;
  std::mutex mutex_;
  std::vector<cl::CommandQueue> readers_;
  std::vector<cl::Event> markers_;
};

/// The allocation of a buffer whose kind is not `heap`.
inline Allocation& allocation_of(const memory::Buffer& buffer) {
  return static_cast<Allocation&>(*buffer.allocation);
}

class DeviceMemory : public memory::DeviceMemory {
public:
  explicit DeviceMemory(Device device);

  std::unique_ptr<memory::Allocation> allocate(memory::BufferKind kind, std::size_t size) override;
  void upload(const Frame& on_host, const Frame& on_device) override;
  [[nodiscard]] std::size_t max_allocation() const override { return device_.max_allocation; }
  [[nodiscard]] std::size_t plane_alignment() const override {
    return device_.sub_buffer_alignment;
  }

  [[nodiscard]] const Device& device() const { return device_; }

private:
  cl::CommandQueue take_upload_queue();

  Device device_;
  cl::CommandQueue allocation_queue_;
  std::mutex mutex_;
  std::vector<cl::CommandQueue> idle_upload_queues_;
};

struct DeviceDestination : Destination {
  ~DeviceDestination() override;

  [[nodiscard]] bool is_busy() const noexcept override;
  void check(const Frame& output, const memory::DeviceMemory* device) const override;

  cl::Context context;
  std::vector<cl::Buffer> buffers; ///< One for each plane.
  std::vector<cl::Event> after;
};

/// The buffer that holds a plane of an output in device memory.
const cl::Buffer& buffer_of(const Frame& output, std::size_t plane);

enum class Direction { upload, download };

/// Copies the pixels between an output in host memory and its like in device memory, and waits.
void transfer_pixels(Direction direction, const Frame& on_host, const Frame& on_device,
                     const cl::CommandQueue& queue);

} // namespace mjpegcl::opencl
