// Keeps frames from waiting for a compiler, which can take seconds: live ones, and those of a job
// that libjpeg-turbo is already working on.
#pragma once

#include "scheduler/engine.hpp"

#include <future>
#include <unordered_set>

namespace mjpegcl::scheduler {

/// The first such frame of each kind goes to libjpeg-turbo, and so do those like it that follow.
/// Meanwhile a copy of it runs through the back end on a spare lane, and is thrown away. Building
/// the programs would not be enough: a driver may compile a kernel again at its first launch.
///
/// Any thread may call it.
class Rehearsals {
public:
  explicit Rehearsals(Engine& engine) : engine_{engine} {}

  /// Sends an examined job to libjpeg-turbo if it must not wait, and the back end might have to
  /// compile kernels for it.
  void divert_if_cold(Job& job);

private:
  Engine& engine_;
  std::mutex mutex_;
  std::unordered_set<std::size_t> rehearsed_; ///< Kinds of job.
  std::size_t running_kind_ = 0;
  std::future<bool> running_; ///< Tells whether the budget had room for it.
};

} // namespace mjpegcl::scheduler
