#include "pipeline/storage.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mjpegcl {

std::shared_ptr<const Destination> host_destination(std::span<const HostPlane> planes,
                                                    std::shared_ptr<const void> owner) {
  auto destination = std::make_shared<Destination>();
  for (const HostPlane& plane : planes) {
    destination->planes.push_back(
        {.host = plane.bytes.data(), .size = plane.bytes.size(), .pitch = plane.pitch});
  }
  destination->owner = std::move(owner);
  return destination;
}

void Destination::check(const Frame& frame, const opencl::Device* device) const {
  if (memory == Memory::device && (device == nullptr || device->context() != context())) {
    throw Error{ErrorCode::invalid_argument,
                "the destination's buffers are not in the decoder's OpenCL context"};
  }
  if (planes.size() < frame.plane_count) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("the destination has {} planes, and the frame {}", planes.size(),
                            frame.plane_count)};
  }
  for (std::size_t index = 0; index < frame.plane_count; ++index) {
    const Plane& plane = frame.planes[index];
    const Area& area = planes[index];
    if (area.pitch < plane.row_bytes || area.size < plane.row_bytes ||
        (area.size - plane.row_bytes) / area.pitch < static_cast<std::size_t>(plane.height - 1)) {
      throw Error{ErrorCode::invalid_argument,
                  fmt::format("plane {} of the destination, {} bytes at a pitch of {}, cannot hold "
                              "{} rows of {} bytes",
                              index, area.size, area.pitch, plane.height, plane.row_bytes)};
    }
  }
}

bool Destination::is_busy() const {
  bool busy = false;
  for (const cl::Event& event : after) {
    const cl_int status =
        opencl::translating([&] { return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); });
    if (status < CL_COMPLETE) {
      throw Error{ErrorCode::invalid_argument,
                  "an event that the destination waits for has failed"};
    }
    busy |= status != CL_COMPLETE;
  }
  return busy;
}

void place_in(const std::shared_ptr<const Destination>& destination, Frame& frame) {
  for (std::size_t index = 0; index < frame.plane_count; ++index) {
    const Destination::Area& area = destination->planes[index];
    frame.planes[index].data = area.host;
    frame.planes[index].offset = area.offset;
    frame.planes[index].pitch = area.pitch;
  }
  frame.memory = destination->memory;
  frame.storage = std::const_pointer_cast<Destination>(destination);
}

void transfer_pixels(Direction direction, const Frame& on_host, const Frame& on_device,
                     const cl::CommandQueue& queue) {
  for (std::size_t index = 0; index < on_host.plane_count; ++index) {
    const cl::Buffer& buffer = static_cast<const BufferStorage&>(*on_device.storage).buffer(index);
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

PooledStorage::~PooledStorage() {
  try {
    for (const cl::CommandQueue& queue : readers_) {
      queue.enqueueMarkerWithWaitList(nullptr, &lease_->readers.emplace_back());
      queue.flush();
    }
  } catch (const std::exception&) {
    lease_->spoiled = true;
  }
}

void PooledStorage::add_reader(const cl::CommandQueue& queue) {
  const std::scoped_lock lock{mutex_};
  if (std::ranges::none_of(readers_, [&](const auto& known) { return known() == queue(); })) {
    readers_.push_back(queue);
  }
}

} // namespace mjpegcl
