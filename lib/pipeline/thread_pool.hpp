#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace mjpegcl::pipeline {

/// The threads that do the CPU's work, first come first served. They sleep, never spin, when idle.
/// A task is told the number of its thread, and must not throw.
class ThreadPool {
public:
  explicit ThreadPool(int threads);

  /// Runs task(item, thread) for each item below `count`, and waits for them all.
  void for_each(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task);
  /// Runs task(thread) some time.
  void post(std::function<void(std::size_t)> task);

private:
  struct Work;

  void add(const std::shared_ptr<Work>& work);
  void serve(const std::stop_token& stop, std::size_t thread);

  std::mutex mutex_;
  std::condition_variable_any work_added_;
  std::deque<std::shared_ptr<Work>> queue_;
  std::vector<std::jthread> threads_;
};

/// The cores that this process may run on.
int usable_cores();

} // namespace mjpegcl::pipeline
