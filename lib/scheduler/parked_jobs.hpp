#pragma once

#include "scheduler/job.hpp"

namespace mjpegcl::scheduler {

/// Jobs whose destinations wait for events of the app's. They hold no lane, thread or memory.
///
/// The later jobs of their streams are parked too. Once decoded, those could not be received, and
/// might fill the budget that the earlier job needs.
class ParkedJobs {
public:
  [[nodiscard]] bool empty() const { return waiting_.empty(); }
  [[nodiscard]] std::size_t size() const { return waiting_.size() + behind_.size(); }
  [[nodiscard]] bool holds_up(std::uint32_t stream) const;

  /// Takes a job that waits for the app, or whose stream is held up.
  void park(Jobs& from, Jobs::iterator job);
  /// Asks again whether the destinations are busy. It changes no list, so it may run beside the
  /// const functions.
  void poll();
  /// Moves the jobs that poll() found free, and those behind them, to the head of `queue`.
  /// Returns whether there were any.
  bool resume(Jobs& queue);
  void move_all_to(Jobs& target);

private:
  Jobs waiting_; ///< The oldest of each stream that is held up.
  Jobs behind_;  ///< The others, oldest first.
};

} // namespace mjpegcl::scheduler
