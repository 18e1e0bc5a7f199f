#pragma once

#include "input/source.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace mjpegcl::input {

/// Decides when a source's waits are interrupted. It asks the app's callback until a Receiver takes
/// the source over. From then on it asks the Receiver, because the callback may only be called on
/// the app's thread.
struct Interruption {
  std::function<bool()> app_asks;
  std::atomic<bool> is_taken_over = false;
  std::atomic<bool> receiver_asks = false;

  [[nodiscard]] bool app_wants_it() const { return app_asks && app_asks(); }
  [[nodiscard]] bool is_due() const {
    return is_taken_over ? receiver_asks.load() : app_wants_it();
  }
};

/// Reads a live source on a thread of its own. That way frames are stamped when they arrive, even
/// while the app is busy, and a wait for a frame can have a timeout.
class Receiver final : public Source {
public:
  /// `source` must have been opened with `interruption` as its ReaderOptions::interrupted.
  Receiver(std::unique_ptr<Source> source, std::shared_ptr<Interruption> interruption);
  ~Receiver() override;

  std::optional<Packet> next() override;
  bool wait(std::chrono::nanoseconds timeout) override;
  // The wrapped source has already filled in the StreamInfo.
  void describe(StreamInfo& /*info*/) const override {}

private:
  void receive();

  std::unique_ptr<Source> source_;
  std::shared_ptr<Interruption> interruption_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Packet> packets_;
  std::size_t queued_bytes_ = 0;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

} // namespace mjpegcl::input
