#pragma once

#include "binding.hpp"

namespace mjpegcl::python {

/// Releases the GIL while it lives, so that other Python threads run during long work.
class WithoutGil {
public:
  WithoutGil() : thread_{PyEval_SaveThread()} {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { take_gil(); }

  /// For the work to call on this thread. It runs Python's signal handlers from time to time, and
  /// throws what they raise, such as the KeyboardInterrupt of Ctrl-C.
  [[nodiscard]] loader::Poll poll();

private:
  using Clock = std::chrono::steady_clock;

  void take_gil() noexcept;

  PyThreadState* thread_;
  Clock::time_point last_poll_ = Clock::now();
};

} // namespace mjpegcl::python
