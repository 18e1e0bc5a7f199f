#pragma once

#include "input/byte_stream.hpp"

namespace mjpegcl::input {

/// Decides when a wait for a camera has to end.
class Patience {
public:
  explicit Patience(const ReaderOptions& options)
      : timeout_{options.timeout}, interrupted_{options.interrupted} {}

  void begin_wait() { deadline_ = std::chrono::steady_clock::now() + timeout_; }

  /// Throws Interrupted, or an Error about `name`, unless the wait may go on.
  void check(const std::string& name) const {
    if (interrupted_ && interrupted_()) throw Interrupted{};
    if (std::chrono::steady_clock::now() < deadline_) return;
    throw Error{ErrorCode::io,
                name + ": timed out after " + std::to_string(timeout_.count()) + " ms of silence"};
  }

private:
  std::chrono::milliseconds timeout_;
  std::function<bool()> interrupted_;
  std::chrono::steady_clock::time_point deadline_;
};

} // namespace mjpegcl::input
