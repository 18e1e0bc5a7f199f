#include "feed.hpp"

#include "signals.hpp"

#include <utility>

namespace mjpegcl::cli {

Feed::Feed(Decoder& decoder, Setup setup)
    : decoder_{decoder}, setup_{std::move(setup)}, thread_{[this] {
        std::exception_ptr failure;
        try {
          send_all();
        } catch (...) {
          failure = std::current_exception();
        }
        const std::lock_guard lock{mutex_};
        failure_ = failure;
        is_finished_ = true;
        changed_.notify_one();
      }} {}

Feed::~Feed() {
  stop_reading();
}

void Feed::send_all() {
  constexpr std::chrono::milliseconds patience{20};
  while (auto job = setup_.supply()) {
    while (!decoder_.send(job->packet, patience)) {
      if (reading_is_stopped()) return;
    }
    if (!setup_.keeps_packets) job->packet = {};
    const std::lock_guard lock{mutex_};
    sent_.push_back(std::move(*job));
    changed_.notify_one();
  }
}

Frame Feed::receive() try { return decoder_.receive().value(); } catch (const Error& error) {
  if (error.code() != ErrorCode::frames_held) throw;
  setup_.release_frames();
  return decoder_.receive().value();
}

std::optional<Decoded> Feed::next() {
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return !sent_.empty() || is_finished_; });
  if (caught_signal() != 0) return {};
  if (sent_.empty()) {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return {};
  }
  Job job = std::move(sent_.front());
  sent_.pop_front();
  lock.unlock();
  return Decoded{receive(), std::move(job.origin), std::move(job.packet)};
}

} // namespace mjpegcl::cli
