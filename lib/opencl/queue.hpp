#pragma once

#include "opencl/device_memory.hpp"
#include "runtime/profiler.hpp"

namespace mjpegcl::opencl {

/// Memory that both the host and the kernels use. A card has a copy on each side of the link, and
/// a device that shares the host's memory has only the pinned one.
struct Mirror {
  memory::Buffer* pinned = nullptr;
  memory::Buffer* device = nullptr;

  /// Only while the host has it.
  [[nodiscard]] std::uint8_t* host() const { return pinned->allocation->host; }
  [[nodiscard]] const cl::Buffer& for_kernels() const {
    return allocation_of(device != nullptr ? *device : *pinned).buffer();
  }
};

/// An in-order queue whose commands are checked and timed by their events. One thread at a time.
/// Only finish() and abandon() block.
class Queue {
public:
  Queue(const Device& device, runtime::Profiler& profiler, int track);

  /// Hands a mirror to the kernels, with the first `bytes` as the host wrote them.
  void upload(const Mirror& mirror, std::size_t bytes);
  /// Copies pinned bytes, which must stay as they are until finish(), to a card's buffer.
  void upload(Bytes bytes, const cl::Buffer& buffer, std::size_t offset);
  /// Hands a mirror back to the host, with these bytes as the kernels wrote them.
  void download(const Mirror& mirror, std::size_t offset, std::size_t bytes);

  /// Rounds `items` up to whole work-groups.
  void launch(Stage stage, const cl::Kernel& kernel, std::array<std::size_t, 3> items,
              std::array<std::size_t, 3> group);

  [[nodiscard]] const cl::CommandQueue& handle() const { return queue_; }

  /// Waits for all commands, and throws if any has failed. If `urgent`, it spends a little CPU
  /// time to return sooner.
  void finish(bool urgent);
  /// After an error: waits until no command touches memory any more.
  void abandon() noexcept;

private:
  struct Command {
    Stage stage;
    std::size_t bytes;
    runtime::Profiler::Clock::time_point queued;
    cl::Event event;
  };

  /// Where the next command is to leave its event.
  cl::Event* record(Stage stage, std::size_t bytes = 0);
  void poll(const cl::Event& event, bool urgent) const;

  cl::CommandQueue queue_;
  runtime::Profiler& profiler_;
  int track_;
  bool polls_;
  std::vector<Command> commands_;
};

} // namespace mjpegcl::opencl
