// A device's memory, as the code that knows no OpenCL sees it.
#pragma once

#include <mjpegcl/frame.hpp>

namespace mjpegcl::memory {

enum class BufferKind {
  heap,   ///< Plain host memory.
  device, ///< For kernels only.
  pinned, ///< Host memory that the device reaches at full speed. Mapped while no kernel uses it.
  cuda,   ///< For kernels, and for the app's CUDA work.
};

/// The error of a machine that cannot share memory with CUDA or Vulkan, for this cause.
inline Error cannot_share(const std::string& cause) {
  return {ErrorCode::unsupported,
          cause + ", so frames cannot be shared; decode to host memory and upload them instead"};
}

inline Error no_device_to_share() {
  return cannot_share("the decoder uses no OpenCL device");
}

/// One block of memory, which its destructor frees.
class Allocation {
public:
  Allocation() = default;
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  virtual ~Allocation() = default;

  /// Called when the buffer's last frame is dropped. It records the app's commands that may still
  /// read the buffer. Returns false if that fails, and the memory must then not be used again.
  virtual bool note_readers() noexcept { return true; }
  /// Whether some of those commands have yet to run. It is first called right after the last frame
  /// is dropped.
  virtual bool is_being_read() noexcept { return false; }

  std::uint8_t* host = nullptr; ///< Null if the host cannot address it.
};

/// Any thread may call it. Its functions throw Error.
class DeviceMemory {
public:
  virtual ~DeviceMemory() = default;

  /// Throws unless the device can have buffers of the kind `cuda`.
  virtual void require_cuda() = 0;
  /// For every kind but `heap`.
  virtual std::unique_ptr<Allocation> allocate(BufferKind kind, std::size_t size) = 0;
  /// Copies the pixels of an output in host memory to an output of the same shape on the device,
  /// and waits for the copy.
  virtual void upload(const Frame& on_host, const Frame& on_device) = 0;

  [[nodiscard]] virtual std::size_t max_allocation() const = 0;
  /// A plane that begins at a multiple of this can be handed to the app as a buffer by itself.
  [[nodiscard]] virtual std::size_t plane_alignment() const = 0;
};

} // namespace mjpegcl::memory
