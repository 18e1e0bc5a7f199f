#include "runtime/thread_pool.hpp"

#include <atomic>

namespace mjpegcl::runtime {

struct ThreadPool::Loop {
  std::size_t count = 0;
  const std::function<void(std::size_t, std::size_t)>* task = nullptr;
  std::atomic<std::size_t> next = 0;
  std::size_t finished = 0;
  std::condition_variable all_finished;
};

ThreadPool::ThreadPool(int threads) {
  for (int thread = 0; thread < threads; ++thread) {
    threads_.emplace_back([this, thread](const std::stop_token& stop) { serve(stop, thread); });
  }
}

void ThreadPool::for_each(std::size_t count, std::size_t caller,
                          const std::function<void(std::size_t, std::size_t)>& task) {
  if (count == 0) return;
  const auto loop = std::make_shared<Loop>();
  loop->count = count;
  loop->task = &task;

  Lock lock{mutex_};
  loops_.push_back(loop);
  if (on_posted_tasks_ == threads_.size()) {
    work_on(loop, caller, lock);
  } else {
    lock.unlock();
    if (count >= threads_.size()) {
      work_added_.notify_all();
    } else {
      for (std::size_t item = 0; item < count; ++item) work_added_.notify_one();
    }
    lock.lock();
  }
  loop->all_finished.wait(lock, [&] { return loop->finished == count; });
}

void ThreadPool::post(std::function<void(std::size_t)> task) {
  {
    const Lock lock{mutex_};
    posted_.push_back(std::move(task));
  }
  work_added_.notify_one();
}

void ThreadPool::serve(const std::stop_token& stop, std::size_t thread) {
  Lock lock{mutex_};
  while (work_added_.wait(lock, stop, [&] { return !loops_.empty() || !posted_.empty(); })) {
    if (loops_.empty()) {
      run_posted_task(thread, lock);
    } else {
      const std::shared_ptr<Loop> oldest = loops_.front();
      work_on(oldest, thread, lock);
    }
  }
}

void ThreadPool::work_on(const std::shared_ptr<Loop>& loop, std::size_t thread, Lock& lock) {
  if (loop->next < loop->count) {
    lock.unlock();
    std::size_t done = 0;
    for (std::size_t item = 0; (item = loop->next++) < loop->count; ++done) {
      (*loop->task)(item, thread);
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
