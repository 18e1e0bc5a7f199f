// Memory that CUDA allocates and other APIs can import. cudaMalloc() gives no such memory, so this
// uses the driver's calls for virtual memory.
#pragma once

#include "cuda/driver.hpp"
#include "runtime/process.hpp"

namespace mjpegcl::cuda {

/// A GPU with its primary context, which is the one that the CUDA runtime and PyTorch use.
class Gpu {
public:
  /// Throws Error if CUDA does not know a GPU with this UUID.
  explicit Gpu(const DeviceInfo& device);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] Context context() const { return context_; }

private:
  runtime::Origin origin_;
  int ordinal_;
  Context context_ = nullptr;
};

/// One block of a GPU's memory, mapped for all of CUDA's contexts on that GPU.
class Mapping {
public:
  /// Rounds the size up to whole pages of the GPU's, which are 2 MB. Throws Error.
  Mapping(std::shared_ptr<const Gpu> gpu, std::size_t size);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { free(); }

  /// A new file descriptor for the memory, which the caller owns.
  [[nodiscard]] int export_descriptor() const;

  [[nodiscard]] const Gpu& gpu() const { return *gpu_; }
  [[nodiscard]] std::uint8_t* address() const;
  [[nodiscard]] std::size_t size() const { return size_; }

private:
  void free() noexcept;

  runtime::Origin origin_;
  std::shared_ptr<const Gpu> gpu_;
  std::size_t size_ = 0;
  MemoryHandle handle_ = 0;
  Address address_ = 0;
  bool is_mapped_ = false;
};

} // namespace mjpegcl::cuda
