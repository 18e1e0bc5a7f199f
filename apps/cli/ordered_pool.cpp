#include "ordered_pool.hpp"

#include "runtime/resources.hpp"
#include "signals.hpp"

#include <algorithm>
#include <utility>

namespace mjpegcl::cli {

std::size_t thread_count(int asked) {
  return asked > 0 ? asked : runtime::usable_cores();
}

void OrderedPool::submit(Work work) {
  std::unique_lock lock{mutex_};
  wait_for_at_most(2 * most_threads_ - 1, lock);
  tasks_.push_back({std::move(work)});
  if (threads_.size() < std::min(tasks_.size(), most_threads_))
    threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  lock.unlock();
  submitted_.notify_one();
}

void OrderedPool::drain() {
  std::unique_lock lock{mutex_};
  wait_for_at_most(0, lock);
}

void OrderedPool::wait_for_at_most(std::size_t tasks, std::unique_lock<std::mutex>& lock) {
  committed_.wait(lock, [&] { return tasks_.size() <= tasks || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void OrderedPool::serve(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (submitted_.wait(lock, stop, [&] { return begun_ < tasks_.size() && !failure_; })) {
    Task& task = tasks_[begun_++]; // A deque keeps it in place.
    lock.unlock();
    Commit commit;
    try {
      commit = std::exchange(task.work, nullptr)();
    } catch (...) {
      commit = [failure = std::current_exception()] { std::rethrow_exception(failure); };
    }
    lock.lock();
    task.commit = std::move(commit);
    if (!is_committing_) commit_in_order(lock);
  }
}

void OrderedPool::commit_in_order(std::unique_lock<std::mutex>& lock) {
  is_committing_ = true;
  while (!failure_ && !tasks_.empty() && tasks_.front().commit) {
    Commit commit = std::move(tasks_.front().commit);
    lock.unlock();
    std::exception_ptr failure;
    try {
      std::exchange(commit, nullptr)();
    } catch (...) {
      failure = std::current_exception();
      stop_reading(); // The owner may be waiting for a camera, and would not learn of it.
    }
    lock.lock();
    failure_ = failure;
    tasks_.pop_front();
    --begun_;
    committed_.notify_one();
  }
  is_committing_ = false;
}

} // namespace mjpegcl::cli
