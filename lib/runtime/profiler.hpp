#pragma once

#include <mjpegcl/profile.hpp>

#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace mjpegcl::runtime {

/// Collects the runs of stages from all threads and queues. When profiling is off, it costs one
/// branch.
class Profiler {
public:
  using Clock = std::chrono::steady_clock;

  explicit Profiler(bool enabled) : enabled_{enabled} {}

  [[nodiscard]] bool enabled() const { return enabled_; }

  /// Runs `work` as a stage on this thread.
  template <typename Work>
  void time(Stage stage, Work work) {
    const Clock::time_point begin = enabled_ ? Clock::now() : Clock::time_point{};
    work();
    if (!enabled_) return;
    const Clock::duration duration = Clock::now() - begin;
    const std::scoped_lock lock{mutex_};
    const int track = tracks_.try_emplace(std::this_thread::get_id(), tracks_.size()).first->second;
    runs_.push_back({stage, track, begin, duration});
  }

  void add(const StageRun& run) {
    const std::scoped_lock lock{mutex_};
    runs_.push_back(run);
  }

  std::vector<StageRun> take() {
    const std::scoped_lock lock{mutex_};
    return std::exchange(runs_, {});
  }

private:
  bool enabled_;
  std::mutex mutex_;
  std::map<std::thread::id, int> tracks_;
  std::vector<StageRun> runs_;
};

} // namespace mjpegcl::runtime
