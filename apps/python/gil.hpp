#pragma once

#include "binding.hpp"

namespace mjpegcl::python {

/// Releases the GIL while it lives, so that other Python threads run during long work.
class WithoutGil {
public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

  /// For the work to call on this thread. It runs Python's signal handlers from time to time, and
  /// throws what they raise, such as the KeyboardInterrupt of Ctrl-C.
  [[nodiscard]] loader::Poll poll();
  /// The same, for a callback that any thread may call. It does nothing on threads of our own.
  static void poll_this_thread();

private:
  using Clock = std::chrono::steady_clock;

  void take_gil() noexcept;

  WithoutGil* outer_; ///< A signal handler may call us again.
  PyThreadState* thread_;
  Clock::time_point last_poll_ = Clock::now();
};

} // namespace mjpegcl::python
