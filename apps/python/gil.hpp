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

  /// Returns a function that the long work must call on this thread. It runs Python's signal
  /// handlers from time to time, and throws what they raise, such as the KeyboardInterrupt of
  /// Ctrl-C.
  [[nodiscard]] loader::Poll poll();
  /// Polls like poll(), for a callback that any thread may call. It does nothing on the library's
  /// own threads.
  static void poll_this_thread();

private:
  using Clock = std::chrono::steady_clock;

  void take_gil() noexcept;

  /// The enclosing WithoutGil on this thread. They nest if a signal handler calls the module again.
  WithoutGil* outer_;
  PyThreadState* thread_;
  Clock::time_point last_poll_ = Clock::now();
};

} // namespace mjpegcl::python
