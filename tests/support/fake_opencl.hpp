// Stands between the library and the OpenCL loader, to disguise the device and to inject faults.
// It works in programs that link the library's objects, whose calls it then takes.
#pragma once

#include <climits>
#include <functional>
#include <string_view>

namespace mjpegcl::test {

/// While one lives, the OpenCL function of that name fails `times` in a row, after `skipped`
/// calls that succeed.
class FailingCall {
public:
  static constexpr int always = INT_MAX;

  FailingCall(std::string_view function, int skipped, int status, int times = 1);
  FailingCall(const FailingCall&) = delete;
  FailingCall& operator=(const FailingCall&) = delete;
  ~FailingCall();

  [[nodiscard]] static bool has_struck();
};

/// While one lives, the over-aligned allocations after `skipped` more fail. The library's pixel
/// buffers are such. OpenCL's own allocations fail through FailingCall.
struct FailingAllocation : FailingCall {
  explicit FailingAllocation(int skipped) : FailingCall{"operator new", skipped, -1, always} {}
};

/// Ways in which real drivers behave, and PoCL does not.
struct Quirks {
  /// Kernels of this name are queued without an error, never run, and leave a failed event.
  std::string_view failing_kernel{};
  /// Every command seems to run for ever, and only a blocking wait reports the failure.
  bool hangs = false;
  /// No kernel allows a larger work-group than this, whatever the device allows. Zero: no limit.
  std::size_t kernel_group_limit = 0;
  std::function<void()> on_open{};  ///< Called inside each clCreateContext().
  std::function<void()> on_build{}; ///< Called inside each clBuildProgram().
};

/// While one lives, the driver has these quirks.
class QuirkyDriver {
public:
  explicit QuirkyDriver(Quirks quirks);
  QuirkyDriver(const QuirkyDriver&) = delete;
  QuirkyDriver& operator=(const QuirkyDriver&) = delete;
  ~QuirkyDriver();
};

/// While one lives, a CPU device passes for a card with memory of its own, so that the kernels and
/// transfers that only cards get are tested everywhere. MJPEGCL_TEST_AS_GPU in the environment does
/// the same for a whole run.
class GpuDisguise {
public:
  GpuDisguise();
  GpuDisguise(const GpuDisguise&) = delete;
  GpuDisguise& operator=(const GpuDisguise&) = delete;
  ~GpuDisguise();
};

} // namespace mjpegcl::test
