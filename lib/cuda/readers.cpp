#include "cuda/readers.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

// A context whose calls fail has crashed or is shutting down, and runs no more work. The one
// exception is a context in which the app is capturing a graph, which is asked again later.

namespace mjpegcl::cuda {

void Readers::add(Context context) {
  const std::scoped_lock lock{mutex_};
  if (std::ranges::find(readers_, context, &Reader::context) == readers_.end()) {
    readers_.push_back({context});
  }
}

/// Returns false if it must be tried again. The reader has no mark if there is nothing to wait for.
bool Readers::try_to_mark(Reader& reader) noexcept {
  constexpr unsigned sleeps_and_has_no_time = 1 | 2; // CU_EVENT_BLOCKING_SYNC and _DISABLE_TIMING
  Event event = nullptr;
  if (driver().cuCtxRecordEvent != nullptr &&
      driver().cuEventCreate(&event, sleeps_and_has_no_time) == Result::success) {
    if (driver().cuCtxRecordEvent(reader.context, event) == Result::success) {
      reader.mark = event;
      return true;
    }
    driver().cuEventDestroy_v2(event);
  }
  return driver().cuCtxSynchronize() != Result::capture_in_progress;
}

bool Readers::is_done(Reader& reader, bool waits) noexcept {
  const ContextScope scope{reader.context};
  if (reader.mark == nullptr && !try_to_mark(reader)) return false;
  if (reader.mark == nullptr) return true;
  const auto ask = waits ? driver().cuEventSynchronize : driver().cuEventQuery;
  if (ask(reader.mark) == Result::not_ready) return false;
  driver().cuEventDestroy_v2(reader.mark);
  return true;
}

bool Readers::are_busy() noexcept {
  for (auto reader = readers_.begin(); reader != readers_.end();) {
    reader = is_done(*reader, false) ? readers_.erase(reader) : reader + 1;
  }
  return !readers_.empty();
}

void Readers::wait() noexcept {
  for (Reader& reader : readers_) {
    while (!is_done(reader, true)) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  readers_.clear();
}

} // namespace mjpegcl::cuda
