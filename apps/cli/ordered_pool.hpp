#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace mjpegcl::cli {

/// How many threads `--threads` stands for.
std::size_t thread_count(int asked);

/// Works on several frames at once, and commits their results one at a time, in order. A result is
/// committed as soon as its turn has come, without a call from the owner.
class OrderedPool {
public:
  using Commit = std::function<void()>;
  using Work = std::function<Commit()>;

  explicit OrderedPool(int threads) : most_threads_{thread_count(threads)} {}

  /// Waits while two tasks a thread are unfinished. Like drain(), it throws what an earlier task
  /// threw; nothing after that one is committed.
  void submit(Work work);
  /// Waits until all is committed.
  void drain();

private:
  struct Task {
    Work work;
    Commit commit{}; ///< Set when the work is done.
  };

  void serve(const std::stop_token& stop);
  void commit_in_order(std::unique_lock<std::mutex>& lock);
  void wait_for_at_most(std::size_t tasks, std::unique_lock<std::mutex>& lock);

  std::size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::condition_variable committed_;
  std::deque<Task> tasks_;
  std::size_t begun_ = 0; ///< Of `tasks_`.
  bool is_committing_ = false;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

} // namespace mjpegcl::cli
