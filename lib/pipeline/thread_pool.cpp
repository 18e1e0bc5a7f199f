#include "pipeline/thread_pool.hpp"

#include <sched.h>

namespace mjpegcl::pipeline {

struct ThreadPool::Work {
  std::size_t count = 0;
  std::function<void(std::size_t, std::size_t)> task;
  std::atomic<std::size_t> next = 0;
  std::size_t finished = 0;
  std::condition_variable all_finished;
};

ThreadPool::ThreadPool(int threads) {
  for (int thread = 0; thread < threads; ++thread) {
    threads_.emplace_back([this, thread](const std::stop_token& stop) { serve(stop, thread); });
  }
}

void ThreadPool::for_each(std::size_t count,
                          const std::function<void(std::size_t, std::size_t)>& task) {
  if (count == 0) return;
  const auto work = std::make_shared<Work>();
  work->count = count;
  work->task = task;
  add(work);
  std::unique_lock lock{mutex_};
  work->all_finished.wait(lock, [&] { return work->finished == count; });
}

void ThreadPool::post(std::function<void(std::size_t)> task) {
  const auto work = std::make_shared<Work>();
  work->count = 1;
  work->task = [task = std::move(task)](std::size_t, std::size_t thread) { task(thread); };
  add(work);
}

void ThreadPool::add(const std::shared_ptr<Work>& work) {
  {
    const std::scoped_lock lock{mutex_};
    queue_.push_back(work);
  }
  if (work->count >= threads_.size()) return work_added_.notify_all();
  for (std::size_t item = 0; item < work->count; ++item) work_added_.notify_one();
}

void ThreadPool::serve(const std::stop_token& stop, std::size_t thread) {
  std::unique_lock lock{mutex_};
  while (work_added_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    const std::shared_ptr<Work> work = queue_.front();
    if (work->next < work->count) {
      lock.unlock();
      std::size_t done = 0;
      for (std::size_t item = 0; (item = work->next++) < work->count; ++done) {
        work->task(item, thread);
      }
      lock.lock();
      work->finished += done;
      if (work->finished == work->count) work->all_finished.notify_one();
    }
    if (!queue_.empty() && queue_.front() == work) queue_.pop_front();
  }
}

int usable_cores() {
  cpu_set_t cores;
  const bool known = sched_getaffinity(0, sizeof cores, &cores) == 0;
  return known ? CPU_COUNT(&cores) : static_cast<int>(std::thread::hardware_concurrency());
}

} // namespace mjpegcl::pipeline
