#include "opencl/device_memory.hpp"

#include "picture/format.hpp"

#include <algorithm>

namespace mjpegcl::opencl {
namespace {

/// Negative if the command has failed, or if its event cannot be asked.
cl_int status_of(const cl::Event& event) noexcept {
  cl_int status = CL_COMPLETE;
  const cl_int asked =
      clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return asked == CL_SUCCESS ? status : asked;
}

bool is_pending(const cl::Event& event) noexcept {
  return status_of(event) > CL_COMPLETE;
}

bool has_failed(const cl::Event& event) noexcept {
  return status_of(event) < CL_COMPLETE;
}

} // namespace

Allocation::Allocation(const cl::Context& context, cl::CommandQueue queue, memory::BufferKind kind,
                       std::size_t size)
    : queue_{std::move(queue)} {
  if (kind == memory::BufferKind::pinned) {
    handle = {context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size};
    host = static_cast<std::uint8_t*>(
        queue_.enqueueMapBuffer(handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size));
    return;
  }
  // Drivers allocate on first use. A write makes them do so now, when a refusal can be remedied.
  handle = {context, CL_MEM_READ_WRITE, size};
  const cl_uchar zero = 0;
  queue_.enqueueWriteBuffer(handle, CL_TRUE, 0, sizeof zero, &zero);
  queue_.finish();
}

Allocation::~Allocation() {
  if (host != nullptr &&
      clEnqueueUnmapMemObject(queue_(), handle(), host, 0, nullptr, nullptr) == CL_SUCCESS) {
    clFinish(queue_());
  }
}

void Allocation::add_reader(const cl::CommandQueue& queue) {
  const std::scoped_lock lock{mutex_};
  if (std::ranges::none_of(readers_, [&](const auto& known) { return known() == queue(); })) {
    readers_.push_back(queue);
  }
}

bool Allocation::note_readers() noexcept {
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

bool Allocation::is_being_read() noexcept {
  return std::ranges::any_of(markers_, is_pending);
}

DeviceMemory::DeviceMemory(Device device)
    : device_{std::move(device)}, allocation_queue_{device_.context, device_.device} {}

std::unique_ptr<memory::Allocation> DeviceMemory::allocate(memory::BufferKind kind,
                                                           std::size_t size) {
  return translating(
      [&] { return std::make_unique<Allocation>(device_.context, allocation_queue_, kind, size); });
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

DeviceDestination::~DeviceDestination() {
  if (!driver_is_inherited()) return;
  // A child of fork() must not call the driver, so it forgets the handles.
  context() = nullptr;
  for (cl::Buffer& buffer : buffers) buffer() = nullptr;
  for (cl::Event& event : after) event() = nullptr;
}

bool DeviceDestination::is_busy() const noexcept {
  return std::ranges::any_of(after, is_pending) && std::ranges::none_of(after, has_failed);
}

void DeviceDestination::check(const Frame& output, const memory::DeviceMemory* device) const {
  const auto require = [](bool condition, const char* otherwise) {
    if (!condition) throw Error{ErrorCode::invalid_argument, otherwise};
  };
  const auto* ours = dynamic_cast<const DeviceMemory*>(device);
  require(ours != nullptr && ours->device().context() == context(),
          "the destination's buffers are not in the decoder's OpenCL context");
  Destination::check(output, device);
  const std::size_t sample = picture::sample_bytes(output.sample_type);
  for (const Area& area : std::span{planes}.first(output.plane_count)) {
    require(area.offset % sample == 0 && area.pitch % sample == 0,
            "the offsets and pitches of the destination must be multiples of a sample's size");
  }
  require(std::ranges::none_of(after, has_failed),
          "an event that the destination waits for has failed");
}

const cl::Buffer& buffer_of(const Frame& output, std::size_t plane) {
  if (const auto* theirs = dynamic_cast<const DeviceDestination*>(output.storage.get())) {
    return theirs->buffers.at(plane);
  }
  return allocation_of(*static_cast<const memory::PooledStorage&>(*output.storage).lease).handle;
}

void transfer_pixels(Direction direction, const Frame& on_host, const Frame& on_device,
                     const cl::CommandQueue& queue) {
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
    // The last row goes by itself: NVIDIA's driver refuses a buffer that ends inside its pitch.
    if (host.height > 1) copy(0, host.height - 1, device.pitch);
    copy(host.height - 1, 1, host.row_bytes);
  }
  queue.finish(); // A blocking write may return once the driver has its own copy.
}

} // namespace mjpegcl::opencl
