#include "picture/destination.hpp"

#include <fmt/core.h>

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

void Destination::check(const Frame& output, const memory::DeviceMemory* /*device*/) const {
  if (planes.size() < output.plane_count) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("the destination has {} planes, and the frame {}", planes.size(),
                            output.plane_count)};
  }
  for (std::size_t index = 0; index < output.plane_count; ++index) {
    const Plane& plane = output.planes[index];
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

void place_in(const std::shared_ptr<const Destination>& destination, Frame& output) {
  for (std::size_t index = 0; index < output.plane_count; ++index) {
    const Destination::Area& area = destination->planes[index];
    output.planes[index].data = area.host;
    output.planes[index].offset = area.offset;
    output.planes[index].pitch = area.pitch;
  }
  output.memory = destination->memory;
  output.storage = std::const_pointer_cast<Destination>(destination);
}

} // namespace mjpegcl
