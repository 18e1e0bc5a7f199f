#include "memory/packet_buffers.hpp"

namespace mjpegcl::memory {

std::shared_ptr<std::uint8_t[]> PacketBuffers::allocate(DeviceMemory& device, std::size_t size) {
  std::unique_ptr<Allocation> allocation = device.allocate(BufferKind::pinned, size);
  std::uint8_t* buffer = allocation->host;
  {
    const std::scoped_lock lock{mutex_};
    buffers_.emplace(buffer, Pinned{std::move(allocation), size});
  }
  return {buffer, [self = shared_from_this()](const std::uint8_t* done) { self->free(done); }};
}

const std::uint8_t* PacketBuffers::buffer_of(Bytes bytes) const {
  const std::scoped_lock lock{mutex_};
  const auto next = buffers_.upper_bound(bytes.data());
  if (next == buffers_.begin()) return nullptr;
  const auto& [buffer, pinned] = *std::prev(next);
  return std::less_equal{}(bytes.data() + bytes.size(), buffer + pinned.size) ? buffer : nullptr;
}

void PacketBuffers::free(const std::uint8_t* buffer) noexcept {
  if (origin_.is_inherited()) { // A child of fork() must not call the driver.
    std::ignore = buffers_.at(buffer).allocation.release();
    return;
  }
  std::unique_lock lock{mutex_};
  const auto freed = buffers_.extract(buffer);
  lock.unlock(); // Unpinning is slow.
}

} // namespace mjpegcl::memory
