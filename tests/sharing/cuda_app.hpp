// What an app does with CUDA, through the real driver or the simulated one.
#pragma once

#include "cuda/memory.hpp"
#include "support/encoder.hpp"

#include <chrono>

namespace mjpegcl::test {

class CudaApp {
public:
  /// Throws Error if the machine has no CUDA.
  CudaApp();

  /// Memory of the app's own, which it can export.
  [[nodiscard]] std::unique_ptr<cuda::Mapping> allocate(std::size_t size) const;
  /// Waits for the queued work, and returns rows of `row_bytes` without the gaps between them.
  [[nodiscard]] Buffer read(cuda::DevicePlane plane, std::size_t row_bytes, int rows) const;

  // These queue work, and return at once.
  void stall(std::chrono::milliseconds time) const;
  void copy(std::uint8_t* to, const std::uint8_t* from, std::size_t size) const;

private:
  std::shared_ptr<const cuda::Gpu> gpu_;
};

/// How many buffers OpenCL has acquired and not released. Only the simulated driver can tell.
std::optional<int> acquired_buffers();

} // namespace mjpegcl::test
