// Pinned memory that the app keeps its packets in, so that the device can fetch them from there.
#pragma once

#include "memory/device_memory.hpp"
#include "runtime/process.hpp"

#include <map>
#include <mutex>

namespace mjpegcl::memory {

/// Any thread may call it. It must be owned by a shared_ptr, since its buffers keep it alive.
class PacketBuffers : public std::enable_shared_from_this<PacketBuffers> {
public:
  /// Throws Error if the device refuses.
  std::shared_ptr<std::uint8_t[]> allocate(DeviceMemory& device, std::size_t size);
  /// Where the buffer begins that holds all of `bytes`. Null if there is none.
  [[nodiscard]] const std::uint8_t* buffer_of(Bytes bytes) const;

private:
  struct Pinned {
    std::unique_ptr<Allocation> allocation;
    std::size_t size = 0;
  };

  void free(const std::uint8_t* buffer) noexcept;

  runtime::Origin origin_;
  mutable std::mutex mutex_;
  std::map<const std::uint8_t*, Pinned> buffers_; ///< By where they begin.
};

} // namespace mjpegcl::memory
