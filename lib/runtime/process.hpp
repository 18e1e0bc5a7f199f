// Keeps decoders safe across the two events that end a process's threads: fork() and exit().
#pragma once

namespace mjpegcl::runtime {

/// Remembers the process that made it. A child of fork() has none of its parent's threads, and may
/// find any of their locks held, so it must leave what it has inherited alone.
class Origin {
public:
  Origin();

  [[nodiscard]] bool is_inherited() const noexcept;

private:
  unsigned generation_;
};

/// While one lives, exit() waits before it destroys static objects. A driver's compiler keeps its
/// state in such objects, and crashes if it is still running when they go.
/// The thread that made it must destroy it.
class ExitDelay {
public:
  ExitDelay();
  ExitDelay(const ExitDelay&) = delete;
  ExitDelay& operator=(const ExitDelay&) = delete;
  ~ExitDelay();

  /// True if the process was already exiting. No kernel may be built or launched then.
  [[nodiscard]] bool is_too_late() const { return too_late_; }

private:
  bool too_late_ = false;
};

/// Makes exit() wait for every ExitDelay, whichever thread calls exit(). Call this once the driver
/// is loaded.
void watch_for_exit();

} // namespace mjpegcl::runtime
