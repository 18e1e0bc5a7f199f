#pragma once

#include "input/source.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace mjpegcl::input {

/// Ends a source's waits. It asks the app until a Receiver takes the source over, because the app's
/// callback may only be called on the app's thread.
struct Interruption {
  std::function<bool()> app_asks;
  std::atomic<bool> is_taken_over = false;
  std::atomic<bool> receiver_asks = false;

  [[nodiscard]] bool app_wants_it() const { return app_asks && app_asks(); }
  [[nodiscard]] bool is_due() const {
    return is_taken_over ? receiver_asks.load() : app_wants_it();
  }
};

/// Reads a live source on a thread of its own. Frames so get the time at which they arrive, even
/// while the app is busy, and a wait for one can have a timeout.
class Receiver final : public Source {
public:
  /// `source` must have been opened with `interruption` as its ReaderOptions::interrupted.
  Receiver(std::unique_ptr<Source> source, std::shared_ptr<Interruption> interruption);
  ~Receiver() override;

  std::optional<Packet> next() override;
  bool wait(std::chrono::nanoseconds timeout) override;
  void describe(StreamInfo& /*info*/) const override {} // The source has done so by now.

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
