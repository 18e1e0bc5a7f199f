#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace mjpegcl::runtime {

/// The threads that do the CPU's work. They start when there is work for them, and sleep, never
/// spin, when idle. A task is told the number of its thread, and must not throw.
///
/// A loop is short work that a whole batch waits for, such as unstuffing. A posted task may be
/// long, such as a libjpeg-turbo decode. So a loop never waits for a posted task.
class ThreadPool {
public:
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  /// Runs the tasks that are still posted first.
  ~ThreadPool();

  /// Runs task(item, thread) for each item below `count`, and waits for them all. If posted tasks
  /// occupy the whole pool, the calling thread does the work, as thread number `caller`.
  ///
  /// No more than `enough_threads` work on such loops at once, as long as they keep up with them.
  void for_each(std::size_t count, std::size_t caller,
                const std::function<void(std::size_t, std::size_t)>& task,
                std::size_t enough_threads = SIZE_MAX);
  /// Queues task(thread) to run later, and returns at once.
  void post(std::function<void(std::size_t)> task);

private:
  using Lock = std::unique_lock<std::mutex>;
  struct Loop;

  void start_thread();
  void grow_to(std::size_t wanted) noexcept;
  [[nodiscard]] std::size_t room_on_loops() const;
  void serve(std::size_t thread);
  void work_on(const std::shared_ptr<Loop>& loop, std::size_t thread, Lock& lock);
  void run_posted_task(std::size_t thread, Lock& lock);

  std::mutex mutex_;
  std::condition_variable work_added_;
  std::deque<std::shared_ptr<Loop>> loops_;
  std::deque<std::function<void(std::size_t)>> posted_;
  // How many threads are at each kind of work.
  std::size_t on_loops_ = 0;
  std::size_t on_posted_tasks_ = 0;

  std::size_t most_threads_;
  bool is_ending_ = false;
  std::vector<std::jthread> threads_;
};

} // namespace mjpegcl::runtime
