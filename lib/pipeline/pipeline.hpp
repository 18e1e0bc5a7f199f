// Puts a decoder together: opens the device, settles the options, and picks the back end.
#pragma once

#include "kernel_routes/back_end.hpp"
#include "scheduler/scheduler.hpp"

#include <mjpegcl/decoder.hpp>

namespace mjpegcl {

class Decoder::Pipeline {
public:
  /// Throws Error for invalid options, or a device or route that is not there.
  explicit Pipeline(const Options& options);

  [[nodiscard]] bool is_inherited() const { return origin_.is_inherited(); }
  /// Null if OpenCL is not used.
  [[nodiscard]] const opencl::Device* device() const {
    return device_memory_ ? &device_memory_->device() : nullptr;
  }
  /// Throws Error if OpenCL is not used.
  [[nodiscard]] opencl::DeviceMemory& memory_to_share() const;
  [[nodiscard]] Configuration configuration() const;
  std::size_t release_idle_memory();

  scheduler::Engine& engine() { return engine_; }
  scheduler::Scheduler& scheduler() { return *scheduler_; }

private:
  void open_device();
  void start_kernel_route();
  /// Runs a step that uses the device. Under `auto`, its failure is only warned of.
  void attempt(const std::function<void()>& step);

  runtime::Origin origin_;
  scheduler::Engine engine_;
  std::shared_ptr<opencl::DeviceMemory> device_memory_;
  std::unique_ptr<kernel_routes::BackEnd> kernels_;
  std::unique_ptr<scheduler::Scheduler> scheduler_;
};

} // namespace mjpegcl
