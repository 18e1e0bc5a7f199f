#include "loader/shared_decoder.hpp"

#include <utility>

namespace mjpegcl::loader {

/// A place in the queue of threads that have packets to send. Taking turns keeps the packets of a
/// submission together, so that it finishes sooner.
class SharedDecoder::Turn {
public:
  /// A longer submission queues again for the rest of its packets, so that it does not starve the
  /// others. This many are enough for a batch of any frames.
  static constexpr std::size_t most_packets = 512;

  explicit Turn(SharedDecoder& owner) : owner_{owner} {
    const std::scoped_lock lock{owner_.mutex_};
    owner_.turns_.push_back(this);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    const std::scoped_lock lock{owner_.mutex_};
    owner_.turns_.remove(this);
    if (!owner_.turns_.empty()) owner_.turns_.front()->has_come_.notify_one();
  }

  /// Returns whether the turn has come within the poll interval.
  bool await() {
    std::unique_lock lock{owner_.mutex_};
    return has_come_.wait_for(lock, poll_interval, [&] { return owner_.turns_.front() == this; });
  }

private:
  SharedDecoder& owner_;
  std::condition_variable has_come_;
};

SharedDecoder::SharedDecoder(const Options& options)
    : decoder_{options}, limits_{options.limits}, receiver_{[this] { receive_all(); }} {}

SharedDecoder::~SharedDecoder() {
  is_closing_ = true;
  // An empty packet wakes the receiver thread with a failed frame. Nothing is in flight, so the
  // decoder has room for it.
  std::ignore = decoder_.send({});
  receiver_.join();
}

SharedDecoder::Submission::Submission(SharedDecoder& owner) : owner_{owner} {
  const std::scoped_lock lock{owner_.mutex_};
  key_ = owner_.next_key_++;
  owner_.submissions_.emplace(key_, this);
}

SharedDecoder::Submission::~Submission() {
  finish();
  const std::scoped_lock lock{owner_.mutex_};
  owner_.submissions_.erase(key_);
}

void SharedDecoder::Submission::send(std::span<Packet> packets, const Poll& poll) {
  if (packets.empty()) return;
  const std::shared_ptr<const void> owns_nothing{std::shared_ptr<void>{}, this};
  for (std::size_t place = sent_; Packet & packet : packets) {
    packet.owner = owns_nothing;
    packet.stream = key_;
    packet.tag = place++;
  }
  {
    const std::scoped_lock lock{owner_.mutex_};
    reports_.resize(sent_ + packets.size());
  }

  while (!packets.empty()) {
    std::span<Packet> some = packets.first(std::min(packets.size(), Turn::most_packets));
    packets = packets.subspan(some.size());
    for (Turn turn{owner_}; !some.empty();) {
      poll();
      const std::size_t taken = turn.await() ? owner_.decoder_.send_some(some, poll_interval) : 0;
      sent_ += taken;
      some = some.subspan(taken);
    }
  }
}

/// The decoder's bound on frames in flight keeps this wait short.
std::vector<Report> SharedDecoder::Submission::finish() {
  std::unique_lock lock{owner_.mutex_};
  awaited_ = sent_;
  all_received_.wait(lock, [&] { return received_ == awaited_; });
  sent_ = received_ = awaited_ = 0;
  return std::exchange(reports_, {});
}

/// Every frame is dropped at once, so receiving never fails for frames that are held.
void SharedDecoder::receive_all() {
  while (true) {
    std::optional<Frame> frame = decoder_.try_receive(std::chrono::nanoseconds::max());
    if (is_closing_) return;
    if (!frame) continue;
    // Drop this reference first, so that the caller is the last owner of the destination.
    frame->storage.reset();
    const std::scoped_lock lock{mutex_};
    Submission& submission = *submissions_.at(frame->stream);
    submission.reports_[frame->tag].take_outcome(*frame);
    if (++submission.received_ == submission.awaited_) submission.all_received_.notify_one();
  }
}

} // namespace mjpegcl::loader
