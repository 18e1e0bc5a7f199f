#include "loader/loader.hpp"

#include <algorithm>
#include <utility>

namespace mjpegcl::loader {
namespace {

// These bound how far the loader works ahead. At least two tasks run, however large they are. The
// GPU gets the larger bound because it decodes several times as fast as the link brings pixels to
// the host.
constexpr std::size_t most_tasks = 16;
constexpr std::size_t most_bytes_on_gpu = std::size_t{1536} << 20;
constexpr std::size_t most_bytes_on_host = std::size_t{384} << 20;

// A task makes several arrays, so that it is worth starting a thread for. Its batches also overlap
// on the GPU, which makes good use of the time that it takes from a training step. A task has at
// most `most_task_images` images, and `tasks_per_budget` tasks must fit in the memory budget.
constexpr std::size_t most_task_images = 512;
constexpr std::size_t tasks_per_budget = 6;

} // namespace

Loader::Loader(SharedDecoder& decoder, std::shared_ptr<ImageSource> source, Request request)
    : decoder_{decoder}, source_{std::move(source)}, request_{std::move(request)} {
  check_request(request_, decoder_.limits());
  start_tasks();
}

Loader::~Loader() {
  is_stopping_ = true;
  source_->interrupt();
}

std::optional<Array> Loader::next(const Poll& poll) {
  while (ready_.empty() && !has_ended_) take_result(poll);
  if (ready_.empty()) {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return std::nullopt;
  }
  std::optional<Array> array = std::move(ready_.front());
  ready_.pop_front();
  return array;
}

void Loader::start_tasks() {
  while (tasks_.size() < tasks_ahead_) {
    FileBuffers files;
    if (!spare_files_.empty()) {
      files = std::move(spare_files_.back());
      spare_files_.pop_back();
    }
    std::promise<void> taken;
    std::shared_future<void> after_it = taken.get_future();
    const std::size_t count = arrays_per_task_ * std::max<std::size_t>(request_.batch_size, 1);
    tasks_.push_back(std::async(std::launch::async, &Loader::run_task, this, count,
                                std::move(files), next_turn_, std::move(taken)));
    next_turn_ = std::move(after_it);
  }
}

Loader::TaskResult Loader::run_task(std::size_t count, FileBuffers files,
                                    const std::shared_future<void>& turn,
                                    std::promise<void> next_turn) {
  TaskResult result{.files = std::move(files)};
  std::vector<Image> images;
  if (turn.valid()) turn.wait();
  try {
    images.reserve(std::min(count, most_task_images));
    while (images.size() < count && !is_stopping_) {
      std::optional<Image> image = source_->next();
      if (!image) break;
      images.push_back(std::move(*image));
    }
  } catch (...) {
    result.failure = std::current_exception();
  }
  next_turn.set_value();
  result.is_last = images.size() < count;

  try {
    result.arrays = assemble(images, request_, decoder_, result.files, [this] {
      if (is_stopping_) throw std::runtime_error{"the loader has stopped"};
    });
  } catch (...) {
    result.failure = std::current_exception();
    result.is_last = true;
  }
  for (const Image& image : images) result.bytes += image.packet.data.size();
  for (const Array& array : result.arrays) result.bytes += array.bytes;
  return result;
}

void Loader::take_result(const Poll& poll) {
  start_tasks();
  const auto is_ready = [&](std::chrono::milliseconds timeout) {
    return tasks_.front().wait_for(timeout) == std::future_status::ready;
  };
  const bool is_awaited = !is_ready({});
  while (!is_ready(poll_interval)) poll();
  TaskResult result = tasks_.front().get();
  tasks_.pop_front();

  adapt_to(result, is_awaited);
  std::ranges::move(result.arrays, std::back_inserter(ready_));
  failure_ = result.failure;
  has_ended_ = result.is_last;
  if (has_ended_) {
    is_stopping_ = true;
    source_->interrupt();
    tasks_.clear();
    spare_files_.clear();
  } else {
    spare_files_.push_back(std::move(result.files));
    start_tasks();
  }
}

void Loader::adapt_to(const TaskResult& result, bool was_awaited) {
  if (result.arrays.empty() || source_->is_live()) return;
  const std::size_t array_bytes = std::max<std::size_t>(result.bytes / result.arrays.size(), 1);
  const std::size_t array_images = std::max<std::size_t>(request_.batch_size, 1);
  const std::size_t budget =
      request_.output.memory == Memory::cuda ? most_bytes_on_gpu : most_bytes_on_host;
  // The task size grows at most fourfold each time, in case the first images were not like the
  // rest.
  arrays_per_task_ = std::clamp<std::size_t>(
      std::min(most_task_images / array_images, budget / tasks_per_budget / array_bytes), 1,
      4 * arrays_per_task_);
  const std::size_t affordable =
      std::clamp<std::size_t>(budget / (arrays_per_task_ * array_bytes), 2, most_tasks);
  tasks_ahead_ = std::min(tasks_ahead_ + (was_awaited ? 1 : 0), affordable);
}

} // namespace mjpegcl::loader
