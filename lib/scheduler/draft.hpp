#pragma once

#include "scheduler/batch.hpp"
#include "scheduler/rehearsals.hpp"

namespace mjpegcl::scheduler {

/// Jobs from the head of the queue on their way to being a batch. One thread works on it, without
/// the scheduler's mutex.
struct Draft {
  /// Examines jobs and adds them until the batch is full, or one turns out to wait for the app.
  void fill(Engine& engine, Rehearsals& rehearsals) noexcept;
  /// Gets the batch its memory, or leaves it unset.
  void reserve(Engine& engine) noexcept;

  Jobs jobs{}; ///< Those of the batch come first.
  std::optional<Batch> batch{};
  std::optional<BatchSize> size{}; ///< That suits jobs like these.
  bool is_refused = false;         ///< The budget had no room for the batch.
  bool has_readers = false;        ///< If so, whether the app's commands were reading buffers.
  bool lacks_heap = false;         ///< The heap ran out. reserve() then fails the first job.
};

} // namespace mjpegcl::scheduler
