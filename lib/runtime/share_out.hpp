#pragma once

#include <atomic>
#include <future>
#include <vector>

namespace mjpegcl::runtime {

/// Calls `work(index, thread)` for each index below `count`, on threads that start for this call.
/// Thread 0 is the caller's, so that one thread costs nothing. Passes on what `work` throws.
template <class Work>
void share_out(std::size_t count, int threads, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&](int thread) {
    for (std::size_t index = next++; index < count; index = next++) work(index, thread);
  };
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads && static_cast<std::size_t>(thread) < count; ++thread)
    others.push_back(std::async(std::launch::async, take_turns, thread));
  take_turns(0);
  for (auto& other : others) other.get();
}

} // namespace mjpegcl::runtime
