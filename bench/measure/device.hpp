// The OpenCL device, for what the benchmark runs on it by itself.
#pragma once

#include "measure/clock.hpp"

#include <mjpegcl/devices.hpp>
#include <mjpegcl/options.hpp>

namespace cl {
class Context;
class CommandQueue;
} // namespace cl

namespace mjpegcl::bench {

class Device {
public:
  /// The device that a decoder with these options takes. Nothing if it takes none.
  static std::optional<Device> open(const Options& options);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  /// What the first context of the process cost.
  [[nodiscard]] Seconds time_to_open() const { return time_to_open_; }
  /// For Options::context, which spares a decoder that time.
  [[nodiscard]] std::shared_ptr<const AdoptedContext> adopted() const;

  [[nodiscard]] const cl::Context& context() const { return *context_; }
  /// A new one, in order and with profiling.
  [[nodiscard]] cl::CommandQueue queue() const;

private:
  DeviceInfo info_;
  Seconds time_to_open_{};
  std::shared_ptr<const cl::Context> context_;
};

} // namespace mjpegcl::bench
