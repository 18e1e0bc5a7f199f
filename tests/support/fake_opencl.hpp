// Stands between the library and the OpenCL loader, to disguise the device and to inject faults.
// It works in programs that link the library's objects, whose calls it then takes.
#pragma once

#include <string_view>

namespace mjpegcl::test {

/// While one lives, the OpenCL function of that name fails on its call after `skipped` more.
class FailingCall {
public:
  FailingCall(std::string_view function, int skipped, int status);
  FailingCall(const FailingCall&) = delete;
  FailingCall& operator=(const FailingCall&) = delete;
  ~FailingCall();

  [[nodiscard]] static bool has_struck();
};

/// While one lives, the over-aligned allocation after `skipped` more fails. The library's pixel
/// buffers are such. OpenCL's own allocations fail through FailingCall.
struct FailingAllocation : FailingCall {
  explicit FailingAllocation(int skipped) : FailingCall{"operator new", skipped, -1} {}
};

// With MJPEGCL_TEST_AS_GPU set in the environment, a CPU device passes for a card with memory of
// its own, so that the kernels and transfers that only cards get are tested everywhere.

} // namespace mjpegcl::test
