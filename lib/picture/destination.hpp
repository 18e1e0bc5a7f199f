// Memory of the caller's that an output is written to.
#pragma once

#include "picture/storage.hpp"

#include <mjpegcl/output.hpp>

namespace mjpegcl {

namespace memory {
class DeviceMemory;
}

/// This is all of a destination in host memory. One in device memory derives from it.
struct Destination : Storage {
  struct Area {
    std::uint8_t* host = nullptr;
    std::size_t offset = 0; ///< In a device's buffer.
    std::size_t size = 0;   ///< From the offset on.
    std::size_t pitch = 0;
  };

  /// Whether the app has work to do before the memory may be written.
  [[nodiscard]] virtual bool is_busy() const noexcept { return false; }
  /// Throws Error unless a decoder with this device, if any, can write a planned output here.
  virtual void check(const Frame& output, const memory::DeviceMemory* device) const;

  Memory memory = Memory::host;
  std::vector<Area> planes;
  std::shared_ptr<const void> owner;
};

/// Points the planes of an output at its destination.
void place_in(const std::shared_ptr<const Destination>& destination, Frame& output);

} // namespace mjpegcl
