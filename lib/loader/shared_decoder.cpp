#include "loader/shared_decoder.hpp"

namespace mjpegcl::loader {

SharedDecoder::SharedDecoder(const Options& options)
    : decoder_{options}, limits_{options.limits}, receiver_{[this] { receive_all(); }} {}

SharedDecoder::~SharedDecoder() {
  is_closing_ = true;
  std::ignore = decoder_.send({}); // Nothing is in flight, so its failed frame wakes the receiver.
  receiver_.join();
}

std::vector<Report> SharedDecoder::decode(std::span<Packet> packets, const Poll& poll) {
  Order order{std::vector<Report>(packets.size())};
  std::unique_lock lock{mutex_};
  const std::uint32_t key = next_key_++;
  orders_.emplace(key, &order);
  lock.unlock();

  // This call outlasts the decoder's use of the bytes, so the owner need not own anything.
  const std::shared_ptr<const void> this_call{std::shared_ptr<void>{}, &order};
  for (std::size_t place = 0; place < packets.size(); ++place) {
    packets[place].owner = this_call;
    packets[place].stream = key;
    packets[place].tag = place;
  }

  std::size_t sent = 0;
  std::exception_ptr interruption;
  try {
    send(packets, sent, poll);
  } catch (...) {
    interruption = std::current_exception();
  }

  // The bound on frames in flight keeps this wait short.
  lock.lock();
  order.sent = sent;
  order.all_received.wait(lock, [&] { return order.received == sent; });
  orders_.erase(key);
  if (interruption) std::rethrow_exception(interruption);
  return std::move(order.reports);
}

void SharedDecoder::send(std::span<const Packet> packets, std::size_t& sent, const Poll& poll) {
  std::unique_lock turn{sending_, std::defer_lock};
  while (!turn.try_lock_until(std::chrono::system_clock::now() + poll_interval)) poll();
  while (sent < packets.size()) {
    poll();
    constexpr std::size_t most_at_once = 512; // No batch is larger, and each call checks them all.
    const std::size_t count = std::min(packets.size() - sent, most_at_once);
    sent += decoder_.send_some(packets.subspan(sent, count), poll_interval);
  }
}

/// Every frame is dropped at once, so receiving never fails for frames that are held.
void SharedDecoder::receive_all() {
  while (true) {
    std::optional<Frame> frame = decoder_.try_receive(std::chrono::nanoseconds::max());
    if (is_closing_) return;
    if (!frame) continue;
    frame->storage.reset(); // The caller is to be the last owner of the destination.
    const std::scoped_lock lock{mutex_};
    Order& order = *orders_.at(frame->stream);
    order.reports[frame->tag].take_outcome(*frame);
    if (++order.received == order.sent) order.all_received.notify_one();
  }
}

} // namespace mjpegcl::loader
