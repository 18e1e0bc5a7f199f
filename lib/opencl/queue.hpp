#pragma once

#include "opencl/buffer_pool.hpp"
#include "opencl/profiler.hpp"

namespace mjpegcl::opencl {

/// Memory that both the host and the kernels use. A card has a copy on each side of the link, and
/// a device that shares the host's memory has only the pinned one.
struct Mirror {
  Buffer* pinned = nullptr;
  Buffer* device = nullptr;

  [[nodiscard]] const cl::Buffer& for_kernels() const {
    return (device != nullptr ? device : pinned)->handle;
  }
};

/// An in-order queue whose commands are timed by their events. One thread at a time.
/// Only finish() and abandon() block.
class Queue {
public:
  Queue(const Device& device, Profiler& profiler, int track);

  /// Hands a mirror to the kernels, with the first `bytes` as the host wrote them.
  void upload(const Mirror& mirror, std::size_t bytes);
  /// Hands it back to the host, with these bytes as the kernels wrote them.
  void download(const Mirror& mirror, std::size_t offset, std::size_t bytes);

  /// Rounds `items` up to whole work-groups.
  void launch(Stage stage, const cl::Kernel& kernel, std::array<std::size_t, 3> items,
              std::array<std::size_t, 3> group, const std::vector<cl::Event>* after = nullptr);

  /// Waits for all commands, of which the last must be a download. If `urgent`, it spends a little
  /// CPU time to return sooner.
  void finish(bool urgent);
  /// After an error: waits until no command touches memory any more.
  void abandon() noexcept;

private:
  struct Command {
    Stage stage;
    std::size_t bytes;
    Profiler::Clock::time_point queued;
    cl::Event event;
  };

  /// Where the next command is to leave its event. Null if none is needed.
  cl::Event* record(Stage stage, std::size_t bytes = 0);
  cl::Event* keep_event(Stage stage, std::size_t bytes);
  void poll(const cl::Event& event, bool urgent) const;

  cl::CommandQueue queue_;
  Profiler& profiler_;
  int track_;
  bool polls_;
  std::vector<Command> commands_;
};

} // namespace mjpegcl::opencl
