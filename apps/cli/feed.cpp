#include "feed.hpp"

#include "signals.hpp"

#include <utility>

namespace mjpegcl::cli {

Feed::Feed(Decoder& decoder, Config config)
    : decoder_{decoder}, config_{std::move(config)}, thread_{[this] {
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
  // Sending times out now and then, so that the thread notices a request to stop.
  constexpr std::chrono::milliseconds send_timeout{20};
  while (auto selected = config_.supply()) {
    while (!decoder_.send(selected->packet, send_timeout)) {
      if (reading_is_stopped()) return;
    }
    if (!config_.keeps_packets) selected->packet = {};
    const std::lock_guard lock{mutex_};
    sent_.push_back(std::move(*selected));
    changed_.notify_one();
  }
}

Frame Feed::receive() try { return decoder_.receive().value(); } catch (const Error& error) {
  if (error.code() != ErrorCode::frames_held) throw;
  config_.release_frames();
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
  InputPacket selected = std::move(sent_.front());
  sent_.pop_front();
  lock.unlock();
  return Decoded{receive(), std::move(selected.origin), std::move(selected.packet)};
}

} // namespace mjpegcl::cli
