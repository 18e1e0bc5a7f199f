#include "runtime/thread_pool.hpp"

#include <atomic>

namespace mjpegcl::runtime {

struct ThreadPool::Loop {
  std::size_t count = 0;
  const std::function<void(std::size_t, std::size_t)>* task = nullptr;
  std::size_t enough_threads = 0;
  std::size_t stride = 1; ///< Items are taken this many at a time, since `next` is contended.
  std::atomic<std::size_t> next = 0;
  std::size_t finished = 0;
  std::condition_variable all_finished;
};

ThreadPool::ThreadPool(int threads) : most_threads_(threads) {
  threads_.reserve(most_threads_);
  start_thread();
}

ThreadPool::~ThreadPool() {
  {
    const Lock lock{mutex_};
    is_ending_ = true;
  }
  work_added_.notify_all();
  threads_.clear();
}

void ThreadPool::start_thread() {
  threads_.emplace_back([this, thread = threads_.size()] { serve(thread); });
}

/// The caller holds the mutex.
void ThreadPool::grow_to(std::size_t wanted) noexcept {
  try {
    while (threads_.size() < std::min(wanted, most_threads_)) start_thread();
  } catch (const std::exception&) {
    // The system refuses more threads, so those that have started do all the work.
    most_threads_ = threads_.size();
  }
}

void ThreadPool::for_each(std::size_t count, std::size_t caller,
                          const std::function<void(std::size_t, std::size_t)>& task,
                          std::size_t enough_threads) {
  if (count == 0) return;
  const auto loop = std::make_shared<Loop>();
  loop->count = count;
  loop->task = &task;
  loop->enough_threads = std::max<std::size_t>(enough_threads, 1);

  Lock lock{mutex_};
  loops_.push_back(loop);
  const std::size_t wanted = std::min(count, room_on_loops());
  grow_to(on_posted_tasks_ + on_loops_ + std::min(count * loops_.size(), room_on_loops()));
  loop->stride = std::max<std::size_t>(count / (4 * threads_.size()), 1);
  const bool wakes_all = wanted >= threads_.size();
  if (on_posted_tasks_ == threads_.size()) {
    work_on(loop, caller, lock);
  } else {
    lock.unlock();
    if (wakes_all) {
      work_added_.notify_all();
    } else {
      for (std::size_t woken = 0; woken < wanted; ++woken) work_added_.notify_one();
    }
    lock.lock();
  }
  loop->all_finished.wait(lock, [&] { return loop->finished == count; });
}

void ThreadPool::post(std::function<void(std::size_t)> task) {
  {
    const Lock lock{mutex_};
    posted_.push_back(std::move(task));
    grow_to(on_posted_tasks_ + posted_.size());
  }
  work_added_.notify_one();
}

/// How many more threads may work on loops. If three loops wait, their threads are not keeping up.
std::size_t ThreadPool::room_on_loops() const {
  constexpr std::size_t backlog = 3;
  if (loops_.empty()) return 0;
  const std::size_t limit = loops_.size() >= backlog ? SIZE_MAX : loops_.front()->enough_threads;
  return limit - std::min(on_loops_, limit);
}

void ThreadPool::serve(std::size_t thread) {
  Lock lock{mutex_};
  const auto has_work = [&] { return room_on_loops() > 0 || !posted_.empty(); };
  while (true) {
    work_added_.wait(lock, [&] { return has_work() || is_ending_; });
    if (!has_work()) return;
    if (room_on_loops() > 0) {
      const std::shared_ptr<Loop> oldest = loops_.front();
      ++on_loops_;
      work_on(oldest, thread, lock);
      --on_loops_;
      // The next loop may have room for threads that this one kept waiting.
      if (!loops_.empty() && loops_.front()->enough_threads > oldest->enough_threads)
        work_added_.notify_all();
    } else {
      run_posted_task(thread, lock);
    }
  }
}

void ThreadPool::work_on(const std::shared_ptr<Loop>& loop, std::size_t thread, Lock& lock) {
  if (loop->next < loop->count) {
    lock.unlock();
    std::size_t done = 0;
    for (std::size_t item = 0; (item = loop->next.fetch_add(loop->stride)) < loop->count;) {
      const std::size_t end = std::min(item + loop->stride, loop->count);
      for (; item < end; ++item, ++done) (*loop->task)(item, thread);
    }
    lock.lock();
    loop->finished += done;
    if (loop->finished == loop->count) loop->all_finished.notify_one();
  }
  std::erase(loops_, loop);
}

void ThreadPool::run_posted_task(std::size_t thread, Lock& lock) {
  const std::function<void(std::size_t)> task = std::move(posted_.front());
  posted_.pop_front();
  ++on_posted_tasks_;
  lock.unlock();
  task(thread);
  lock.lock();
  --on_posted_tasks_;
}

} // namespace mjpegcl::runtime
