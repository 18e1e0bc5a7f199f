#pragma once

#include "loader/assemble.hpp"
#include "loader/sources.hpp"

#include <deque>
#include <future>

namespace mjpegcl::loader {

/// Turns a source into arrays, in order, and works ahead of the caller.
///
/// The work comes in tasks, each on a thread of its own: a task takes the next images from the
/// source, reads their files and decodes them. Two tasks run at first, and one more each time that
/// the caller has to wait. So a slow consumer, such as a training loop, holds little memory.
class Loader {
public:
  /// The decoder must outlive it. Throws Error if no image could meet the request.
  Loader(SharedDecoder& decoder, std::shared_ptr<ImageSource> source, Request request);
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader();

  /// Only one thread may call this at a time. Returns nothing at the end. If the source or the
  /// device fails, the arrays from before the failure come first, then the Error, and then the end.
  /// If `poll` throws, no array is lost.
  std::optional<Array> next(const Poll& poll);

private:
  struct TaskResult {
    std::vector<Array> arrays{};
    FileBuffers files{};
    std::size_t bytes = 0; ///< The size of the arrays and the compressed images.
    bool is_last = false;
    std::exception_ptr failure{};
  };

  void start_tasks();
  TaskResult run_task(std::size_t count, FileBuffers files, const std::shared_future<void>& turn,
                      std::promise<void> next_turn);
  void take_result(const Poll& poll);
  void adapt_to(const TaskResult& result, bool was_awaited);

  SharedDecoder& decoder_;
  std::shared_ptr<ImageSource> source_;
  const Request request_;
  std::atomic<bool> is_stopping_ = false;

  std::size_t arrays_per_task_ = 1;
  std::size_t tasks_ahead_ = 2;
  std::vector<FileBuffers> spare_files_;
  std::shared_future<void> next_turn_; ///< Ready once the latest task has taken its images.

  std::deque<Array> ready_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  std::deque<std::future<TaskResult>>
      tasks_; ///< This comes last, so that it is destroyed first: that waits for the tasks.
};

} // namespace mjpegcl::loader
