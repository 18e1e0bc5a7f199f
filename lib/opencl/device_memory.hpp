// OpenCL's buffers: the decoder's own, and those that the app gives as destinations.
#pragma once

#include "memory/buffer_pool.hpp"
#include "opencl/cuda_memory.hpp"
#include "picture/destination.hpp"

namespace mjpegcl::opencl {

class Allocation : public memory::Allocation {
public:
  [[nodiscard]] virtual const cl::Buffer& buffer() const = 0;
  /// Null unless commands must acquire the buffer.
  [[nodiscard]] virtual ExternalMemory* external() { return nullptr; }
};

/// Of the kind `device` or `pinned`.
class NativeAllocation final : public Allocation {
public:
  /// `queue` is for mapping, and is used until the allocation is freed.
  NativeAllocation(const cl::Context& context, cl::CommandQueue queue, memory::BufferKind kind,
                   std::size_t size);
  ~NativeAllocation() override;

  [[nodiscard]] const cl::Buffer& buffer() const override { return buffer_; }

  /// Tells that commands on `queue` may read the memory. Any thread may call it.
  void add_reader(const cl::CommandQueue& queue);
  /// Leaves a marker in each reader's queue.
  bool note_readers() noexcept override;
  bool is_being_read() noexcept override;

private:
  cl::Buffer buffer_;
  cl::CommandQueue queue_;
  std::mutex mutex_;
  std::vector<cl::CommandQueue> readers_;
  std::vector<cl::Event> markers_;
};

/// Of the kind `cuda`. Its destructor waits for the app's work that may still read it.
class CudaAllocation final : public Allocation {
public:
  CudaAllocation(const Device& device, std::shared_ptr<const cuda::Gpu> gpu, std::size_t size)
      : memory_{device, std::move(gpu), size} {}

  [[nodiscard]] const cl::Buffer& buffer() const override { return memory_.external.buffer(); }
  [[nodiscard]] ExternalMemory* external() override { return &memory_.external; }

  /// As CudaBuffer::lend(). Any thread may call it.
  std::uint8_t* lend(cuda::Context context) { return memory_.lend(readers_, context); }
  bool is_being_read() noexcept override { return readers_.are_busy(); }

private:
  CudaBuffer memory_;
  cuda::Readers readers_;
};

/// The allocation of a buffer whose kind is not `heap`.
inline Allocation& allocation_of(const memory::Buffer& buffer) {
  return static_cast<Allocation&>(*buffer.allocation);
}

class DeviceMemory : public memory::DeviceMemory {
public:
  explicit DeviceMemory(Device device);

  void require_cuda() override { cuda(); }
  std::unique_ptr<memory::Allocation> allocate(memory::BufferKind kind, std::size_t size) override;
  void upload(const Frame& on_host, const Frame& on_device) override;
  [[nodiscard]] std::size_t max_allocation() const override { return device_.max_allocation; }
  [[nodiscard]] std::size_t plane_alignment() const override {
    return device_.sub_buffer_alignment;
  }

  [[nodiscard]] const Device& device() const { return device_; }

  struct Cuda {
    std::shared_ptr<const cuda::Gpu> gpu;
    std::shared_ptr<CudaHeap> heap;
  };
  /// The first call loads CUDA's driver. Throws Error if the device cannot share memory with it.
  const Cuda& cuda();
  /// Frees what the CUDA heap keeps for reuse, and returns its size.
  std::size_t free_idle();

private:
  cl::CommandQueue take_upload_queue();

  Device device_;
  cl::CommandQueue allocation_queue_;
  std::mutex mutex_;
  std::vector<cl::CommandQueue> idle_upload_queues_;
  std::mutex cuda_mutex_;
  Cuda cuda_;
};

/// The app's own buffers, or shared memory.
struct DeviceDestination : Destination {
  DeviceDestination() { memory = Memory::device; }

  [[nodiscard]] virtual const cl::Buffer& buffer(std::size_t plane) const = 0;
  void check(const Frame& output, const memory::DeviceMemory* device) const override;

  cl_context context = nullptr;       ///< The buffers keep it alive.
  ExternalMemory* external = nullptr; ///< Null unless commands must acquire the buffers.
};

/// The buffer that holds a plane of an output on the device.
const cl::Buffer& buffer_of(const Frame& output, std::size_t plane);
/// What commands must acquire to use that buffer, or null.
ExternalMemory* external_memory_of(const Frame& output);

enum class Direction { upload, download };

/// Copies the pixels between an output in host memory and one of the same shape in device memory,
/// and waits for the copy.
void transfer_pixels(Direction direction, const Frame& on_host, const Frame& on_device,
                     const cl::CommandQueue& queue);

} // namespace mjpegcl::opencl
