#include "opencl/device_memory.hpp"

#include "opencl/events.hpp"
#include "picture/checks.hpp"
#include "picture/format.hpp"

#include <algorithm>

namespace mjpegcl::opencl {

NativeAllocation::NativeAllocation(const cl::Context& context, cl::CommandQueue queue,
                                   memory::BufferKind kind, std::size_t size)
    : queue_{std::move(queue)} {
  if (kind == memory::BufferKind::pinned) {
    buffer_ = {context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size};
    host = static_cast<std::uint8_t*>(
        queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size));
    return;
  }
  // Drivers allocate on first use. A write makes them do so now, when a refusal can be remedied.
  buffer_ = {context, CL_MEM_READ_WRITE, size};
  const cl_uchar zero = 0;
  queue_.enqueueWriteBuffer(buffer_, CL_TRUE, 0, sizeof zero, &zero);
  queue_.finish();
}

NativeAllocation::~NativeAllocation() {
  if (host != nullptr &&
      clEnqueueUnmapMemObject(queue_(), buffer_(), host, 0, nullptr, nullptr) == CL_SUCCESS) {
    clFinish(queue_());
  }
}

void NativeAllocation::add_reader(const cl::CommandQueue& queue) {
  const std::scoped_lock lock{mutex_};
  if (std::ranges::none_of(readers_, [&](const auto& known) { return known() == queue(); })) {
    readers_.push_back(queue);
  }
}

bool NativeAllocation::note_readers() noexcept {
  try {
    markers_.clear();
    for (const cl::CommandQueue& queue : readers_) {
      queue.enqueueMarkerWithWaitList(nullptr, &markers_.emplace_back());
      queue.flush();
    }
  } catch (const std::exception&) {
    return false;
  }
  readers_.clear();
  return true;
}

bool NativeAllocation::is_being_read() noexcept {
  return std::ranges::any_of(markers_, is_pending);
}

DeviceMemory::DeviceMemory(Device device)
    : device_{std::move(device)}, allocation_queue_{device_.context, device_.device} {}

const DeviceMemory::Cuda& DeviceMemory::cuda() {
  const std::scoped_lock lock{cuda_mutex_};
  if (!cuda_.heap) {
    translating([&] { require_external_memory(device_); });
    cuda_.gpu = std::make_shared<const cuda::Gpu>(device_.info);
    cuda_.heap = std::make_shared<CudaHeap>(device_, cuda_.gpu);
  }
  return cuda_;
}

std::size_t DeviceMemory::free_idle() {
  const std::scoped_lock lock{cuda_mutex_};
  return cuda_.heap ? cuda_.heap->free_idle() : 0;
}

std::unique_ptr<memory::Allocation> DeviceMemory::allocate(memory::BufferKind kind,
                                                           std::size_t size) {
  return translating([&]() -> std::unique_ptr<memory::Allocation> {
    if (kind == memory::BufferKind::cuda) {
      return std::make_unique<CudaAllocation>(device_, cuda().gpu, size);
    }
    return std::make_unique<NativeAllocation>(device_.context, allocation_queue_, kind, size);
  });
}

void DeviceMemory::upload(const Frame& on_host, const Frame& on_device) {
  translating([&] {
    const cl::CommandQueue queue = take_upload_queue();
    transfer_pixels(Direction::upload, on_host, on_device, queue);
    const std::scoped_lock lock{mutex_};
    idle_upload_queues_.push_back(queue);
  });
}

cl::CommandQueue DeviceMemory::take_upload_queue() {
  const std::scoped_lock lock{mutex_};
  if (idle_upload_queues_.empty()) return {device_.context, device_.device};
  cl::CommandQueue queue = std::move(idle_upload_queues_.back());
  idle_upload_queues_.pop_back();
  return queue;
}

void DeviceDestination::check(const Frame& output, const memory::DeviceMemory* device) const {
  using picture::require;
  const auto* ours = dynamic_cast<const DeviceMemory*>(device);
  require(ours != nullptr && ours->device().context() == context,
          "the destination's buffers are not in the decoder's OpenCL context");
  Destination::check(output, device);
  const std::size_t sample = picture::sample_bytes(output.sample_type);
  for (const Area& area : std::span{planes}.first(output.plane_count)) {
    require(area.offset % sample == 0 && area.pitch % sample == 0,
            "the offsets and pitches of the destination must be multiples of a sample's size");
  }
}

const cl::Buffer& buffer_of(const Frame& output, std::size_t plane) {
  if (const auto* theirs = dynamic_cast<const DeviceDestination*>(output.storage.get())) {
    return theirs->buffer(plane);
  }
  return allocation_of(*static_cast<const memory::PooledStorage&>(*output.storage).lease).buffer();
}

ExternalMemory* external_memory_of(const Frame& output) {
  if (const auto* theirs = dynamic_cast<const DeviceDestination*>(output.storage.get())) {
    return theirs->external;
  }
  return allocation_of(*static_cast<const memory::PooledStorage&>(*output.storage).lease)
      .external();
}

void transfer_pixels(Direction direction, const Frame& on_host, const Frame& on_device,
                     const cl::CommandQueue& queue) {
  ExternalAccess access{queue};
  access.acquire(external_memory_of(on_device));
  for (std::size_t index = 0; index < on_host.plane_count; ++index) {
    const cl::Buffer& buffer = buffer_of(on_device, index);
    const Plane& host = on_host.planes[index];
    const Plane& device = on_device.planes[index];
    const auto copy = [&](int first, std::size_t rows, std::size_t pitch) {
      const cl::array<std::size_t, 3> origin{device.offset + first * device.pitch, 0, 0};
      const cl::array<std::size_t, 3> region{host.row_bytes, rows, 1};
      std::uint8_t* bytes = picture::writable_row(host, first);
      if (direction == Direction::upload) {
        queue.enqueueWriteBufferRect(buffer, CL_TRUE, origin, {0, 0, 0}, region, pitch, 0,
                                     host.pitch, 0, bytes);
      } else {
        queue.enqueueReadBufferRect(buffer, CL_TRUE, origin, {0, 0, 0}, region, pitch, 0,
                                    host.pitch, 0, bytes);
      }
    };
    // NVIDIA's driver refuses a buffer that ends inside the last row's pitch. That row then needs a
    // copy of its own.
    const bool has_whole_pitch =
        device.offset + host.height * device.pitch <= buffer.getInfo<CL_MEM_SIZE>();
    const int rows = has_whole_pitch ? host.height : host.height - 1;
    if (rows > 0) copy(0, rows, device.pitch);
    if (!has_whole_pitch) copy(rows, 1, host.row_bytes);
  }
  queue.finish(); // A blocking write may return once the driver has its own copy.
  access.release();
}

} // namespace mjpegcl::opencl
