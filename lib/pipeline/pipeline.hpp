// Puts a decoder together: opens the device, settles the options, and picks the back end.
#pragma once

#include "kernel_routes/back_end.hpp"
#include "pipeline/deferred_device.hpp"
#include "scheduler/scheduler.hpp"

#include <mjpegcl/decoder.hpp>

namespace mjpegcl {

/// If the app leaves the device to it and wants frames in host memory, it starts with no device, on
/// the libjpeg route. It takes the device into use later, when that is ready or is asked for.
class Decoder::Pipeline {
public:
  /// Throws Error for invalid options, or a device or route that is not there.
  explicit Pipeline(const Options& options);

  [[nodiscard]] bool is_inherited() const { return origin_.is_inherited(); }
  /// As Scheduler::send().
  std::size_t send(std::span<const Packet> packets, std::chrono::nanoseconds timeout);
  std::size_t release_idle_memory();
  std::shared_ptr<std::uint8_t[]> allocate_for_packets(std::size_t bytes);

  /// Waits for the device, if opening it was deferred. Call this before any of the next three
  /// functions.
  void await_device();
  /// Null if OpenCL is not used.
  [[nodiscard]] const opencl::Device* device() const {
    return device_memory_ ? &device_memory_->device() : nullptr;
  }
  /// Throws Error if OpenCL is not used.
  [[nodiscard]] opencl::DeviceMemory& memory_to_share() const;
  [[nodiscard]] Configuration configuration() const;

  scheduler::Engine& engine() { return engine_; }
  scheduler::Scheduler& scheduler() { return *scheduler_; }

private:
  using Opener = std::function<std::optional<opencl::Device>()>;

  void open_device(const Opener& open);
  void start_kernel_route();
  void settle_engine();
  void adopt_deferred_device(bool is_awaited);
  void log_route() const;
  /// Runs a step that uses the device. Under `auto`, a failure only logs a warning.
  void attempt(const std::function<void()>& step);

  runtime::Origin origin_;
  const Options given_;
  scheduler::Engine engine_;
  std::shared_ptr<opencl::DeviceMemory> device_memory_;
  std::unique_ptr<kernel_routes::BackEnd> kernels_;
  std::unique_ptr<scheduler::Scheduler> scheduler_;

  std::mutex deferred_mutex_;
  std::optional<DeferredDevice> deferred_;
  std::atomic<bool> is_deferred_ = false; ///< Once it is false, send() needs no mutex.
};

} // namespace mjpegcl
