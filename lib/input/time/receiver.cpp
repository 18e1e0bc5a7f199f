#include "input/time/receiver.hpp"

#include <utility>

namespace mjpegcl::input {
namespace {

using Clock = std::chrono::steady_clock;

/// This holds several seconds of 1080p, which is longer than a decoder takes to compile its
/// kernels. When the queue is full, the thread stops reading, and the camera has to wait or to drop
/// frames.
constexpr std::size_t most_queued_bytes = std::size_t{32} << 20;

std::size_t memory_used_by(const Packet& packet) {
  return sizeof packet + packet.data.size();
}

} // namespace

Receiver::Receiver(std::unique_ptr<Source> source, std::shared_ptr<Interruption> interruption)
    : source_{std::move(source)}, interruption_{std::move(interruption)} {
  interruption_->is_taken_over = true;
  thread_ = std::thread{[this] { receive(); }};
}

Receiver::~Receiver() {
  {
    const std::lock_guard lock{mutex_};
    interruption_->receiver_asks = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Receiver::receive() {
  std::exception_ptr failure;
  try {
    while (auto packet = source_->next()) {
      std::unique_lock lock{mutex_};
      queued_bytes_ += memory_used_by(*packet);
      packets_.push_back(std::move(*packet));
      changed_.notify_all();
      changed_.wait(
          lock, [&] { return queued_bytes_ < most_queued_bytes || interruption_->receiver_asks; });
      if (interruption_->receiver_asks) break;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard lock{mutex_};
  failure_ = failure;
  has_ended_ = true;
  changed_.notify_all();
}

bool Receiver::wait(std::chrono::nanoseconds timeout) {
  // The wait is in short steps, so that the app's callback is asked between them.
  constexpr std::chrono::nanoseconds poll = std::chrono::milliseconds{100};
  for (const auto began = Clock::now();;) {
    const std::chrono::nanoseconds left = std::max(timeout, {}) - (Clock::now() - began);
    std::unique_lock lock{mutex_};
    if (changed_.wait_for(lock, std::min(left, poll),
                          [&] { return !packets_.empty() || has_ended_; })) {
      return true;
    }
    lock.unlock();
    if (interruption_->app_wants_it()) throw Interrupted{};
    if (left <= poll) return false;
  }
}

std::optional<Packet> Receiver::next() {
  wait(std::chrono::nanoseconds::max());
  const std::lock_guard lock{mutex_};
  if (packets_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return {};
  }
  Packet packet = std::move(packets_.front());
  packets_.pop_front();
  queued_bytes_ -= memory_used_by(packet);
  changed_.notify_all();
  return packet;
}

} // namespace mjpegcl::input
