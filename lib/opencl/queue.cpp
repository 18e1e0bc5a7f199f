#include "opencl/queue.hpp"

namespace mjpegcl::opencl {

using namespace std::chrono_literals;

Queue::Queue(const Device& device, Profiler& profiler, int track)
    : queue_{device.context, device.device,
             profiler.enabled() ? cl::QueueProperties::Profiling : cl::QueueProperties::None},
      profiler_{profiler}, track_{track}, polls_{!device.is_cpu()} {}

void Queue::upload(const Mirror& mirror, std::size_t bytes) {
  Buffer& pinned = *mirror.pinned;
  if (mirror.device == nullptr) {
    queue_.enqueueUnmapMemObject(pinned.handle, pinned.host, nullptr, record(Stage::upload));
    pinned.host = nullptr;
  } else if (bytes > 0) {
    queue_.enqueueWriteBuffer(mirror.device->handle, CL_FALSE, 0, bytes, pinned.host, nullptr,
                              record(Stage::upload, bytes));
  }
}

void Queue::download(const Mirror& mirror, std::size_t offset, std::size_t bytes) {
  Buffer& pinned = *mirror.pinned;
  if (mirror.device == nullptr) {
    pinned.host = static_cast<std::uint8_t*>(
        queue_.enqueueMapBuffer(pinned.handle, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, pinned.size,
                                nullptr, record(Stage::download)));
  } else {
    queue_.enqueueReadBuffer(mirror.device->handle, CL_FALSE, offset, bytes, pinned.host + offset,
                             nullptr, record(Stage::download, bytes));
  }
}

void Queue::launch(Stage stage, const cl::Kernel& kernel, std::array<std::size_t, 3> items,
                   std::array<std::size_t, 3> group, const std::vector<cl::Event>* after) {
  for (std::size_t axis = 0; axis < items.size(); ++axis) {
    items[axis] =
        (std::max<std::size_t>(items[axis], 1) + group[axis] - 1) / group[axis] * group[axis];
  }
  // If an event that it waits for fails, the launch is dropped, and only its own event tells.
  const bool may_be_dropped = after != nullptr && !after->empty();
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange, {items[0], items[1], items[2]},
                              {group[0], group[1], group[2]}, after,
                              may_be_dropped ? keep_event(stage, 0) : record(stage));
}

void Queue::finish(bool urgent) {
  queue_.flush();
  poll(commands_.back().event, urgent);
  for (const Command& command : commands_) {
    command.event.wait(); // Throws if it failed. Nor does NVIDIA's driver have its times sooner.
    if (!profiler_.enabled()) continue;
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
  return profiler_.enabled() || stage == Stage::download ? keep_event(stage, bytes) : nullptr;
}

cl::Event* Queue::keep_event(Stage stage, std::size_t bytes) {
  commands_.push_back({stage, bytes, Profiler::Clock::now(), {}});
  return &commands_.back().event;
}

/// On NVIDIA's driver a blocking wait spins a core, and callbacks come up to 20 ms late. So GPUs
/// are polled. A nap delays a frame by some 50 us, which a lone one is spared for a while.
void Queue::poll(const cl::Event& event, bool urgent) const {
  const auto spin_until = Profiler::Clock::now() + (urgent ? 600us : 0us);
  while (polls_ && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
    if (Profiler::Clock::now() >= spin_until) std::this_thread::sleep_for(40us);
  }
}

} // namespace mjpegcl::opencl
