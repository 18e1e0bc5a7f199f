#pragma once

#include "input/byte_stream.hpp"

namespace mjpegcl::input {

/// Decides when the wait for a camera has to end. It counts time only while the reader waits, so a
/// caller that is slow between frames does not make the camera time out.
class Deadline {
public:
  Deadline(std::string name, const ReaderOptions& options)
      : name_{std::move(name)}, timeout_{options.timeout}, interrupted_{options.interrupted} {}

  /// Restarts the timeout, because the camera has delivered.
  void renew() { waited_ = {}; }

  /// Begins a wait. The time since the latest check() was the caller's, and does not count.
  void resume() { checked_at_ = Clock::now(); }

  /// Throws Interrupted or Error unless the wait may go on.
  void check() {
    if (interrupted_ && interrupted_()) throw Interrupted{};
    const Clock::time_point now = Clock::now();
    waited_ += now - checked_at_;
    checked_at_ = now;
    // The comparison is in milliseconds, since a long timeout would overflow the clock's unit.
    if (std::chrono::floor<std::chrono::milliseconds>(waited_) < timeout_) return;
    throw Error{ErrorCode::timed_out, name_ + ": timed out after " +
                                          std::to_string(timeout_.count()) + " ms with no frame"};
  }

private:
  using Clock = std::chrono::steady_clock;

  std::string name_;
  std::chrono::milliseconds timeout_;
  std::function<bool()> interrupted_;
  Clock::duration waited_{};
  Clock::time_point checked_at_ = Clock::now();
};

} // namespace mjpegcl::input
