#include "opencl/queue.hpp"

#include <fmt/core.h>

namespace mjpegcl::opencl {

using namespace std::chrono_literals;
using runtime::Profiler;

Queue::Queue(const Device& device, Profiler& profiler, int track)
    : queue_{device.context, device.device,
             profiler.enabled() ? cl::QueueProperties::Profiling : cl::QueueProperties::None},
      profiler_{profiler}, track_{track}, polls_{!device.is_cpu()} {}

void Queue::upload(const Mirror& mirror, std::size_t bytes) {
  Allocation& pinned = allocation_of(*mirror.pinned);
  if (mirror.device == nullptr) {
    queue_.enqueueUnmapMemObject(pinned.buffer(), pinned.host, nullptr, record(Stage::upload));
    pinned.host = nullptr;
  } else if (bytes > 0) {
    upload({pinned.host, bytes}, mirror.for_kernels(), 0);
  }
}

void Queue::upload(Bytes bytes, const cl::Buffer& buffer, std::size_t offset) {
  queue_.enqueueWriteBuffer(buffer, CL_FALSE, offset, bytes.size(), bytes.data(), nullptr,
                            record(Stage::upload, bytes.size()));
}

void Queue::download(const Mirror& mirror, std::size_t offset, std::size_t bytes) {
  Allocation& pinned = allocation_of(*mirror.pinned);
  if (mirror.device == nullptr) {
    pinned.host = static_cast<std::uint8_t*>(
        queue_.enqueueMapBuffer(pinned.buffer(), CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                mirror.pinned->size, nullptr, record(Stage::download)));
  } else {
    queue_.enqueueReadBuffer(mirror.for_kernels(), CL_FALSE, offset, bytes, pinned.host + offset,
                             nullptr, record(Stage::download, bytes));
  }
}

void Queue::launch(Stage stage, const cl::Kernel& kernel, std::array<std::size_t, 3> items,
                   std::array<std::size_t, 3> group) {
  for (std::size_t axis = 0; axis < items.size(); ++axis) {
    items[axis] =
        (std::max<std::size_t>(items[axis], 1) + group[axis] - 1) / group[axis] * group[axis];
  }
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange, {items[0], items[1], items[2]},
                              {group[0], group[1], group[2]}, nullptr, record(stage));
}

void Queue::finish(bool urgent) {
  queue_.flush();
  poll(commands_.back().event, urgent);
  commands_.back().event.wait();
  for (const Command& command : commands_) {
    // A queue goes on after a kernel has failed, and only that kernel's own event tells of it.
    if (const cl_int status = command.event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
        status < CL_COMPLETE) {
      throw Error{ErrorCode::device_failure,
                  fmt::format("the stage '{}' failed on the device with OpenCL status {}",
                              name(command.stage), status)};
    }
    if (!profiler_.enabled()) continue;
    command.event.wait(); // NVIDIA's driver does not have the times sooner.
    const cl_ulong queued = command.event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
    const cl_ulong start = command.event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const cl_ulong end = command.event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
    profiler_.add({command.stage, track_, command.queued + std::chrono::nanoseconds(start - queued),
                   std::chrono::nanoseconds(end - start), command.bytes});
  }
  commands_.clear();
}

void Queue::abandon() noexcept {
  clFinish(queue_());
  commands_.clear();
}

cl::Event* Queue::record(Stage stage, std::size_t bytes) {
  commands_.push_back({stage, bytes, Profiler::Clock::now(), {}});
  return &commands_.back().event;
}

/// On NVIDIA's driver a blocking wait spins a core, and callbacks come up to 20 ms late. So GPUs
/// are polled. A nap delays a frame by some 50 us, which a lone one is spared for a while.
///
/// Intel's driver reports a hung device only to a blocking wait. So polling ends at a deadline that
/// no healthy batch reaches, and leaves the rest to the wait that follows it.
void Queue::poll(const cl::Event& event, bool urgent) const {
  const auto start = Profiler::Clock::now();
  while (polls_ && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
    const auto waited = Profiler::Clock::now() - start;
    if (waited > 1s) return;
    if (!urgent || waited > 600us) std::this_thread::sleep_for(40us);
  }
}

} // namespace mjpegcl::opencl
