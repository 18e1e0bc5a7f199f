#pragma once

#include "loader/request.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_map>

namespace mjpegcl::loader {

/// A decoder that any threads may decode lists of images with, at the same time. Their images share
/// its batches. A thread of its own receives the frames, and tells each caller of theirs.
class SharedDecoder {
public:
  explicit SharedDecoder(const Options& options);
  SharedDecoder(const SharedDecoder&) = delete;
  SharedDecoder& operator=(const SharedDecoder&) = delete;
  ~SharedDecoder();

  /// Decodes packets whose one output has a destination, and returns a report for each that has
  /// only what the frame says. Even if `poll` throws, the packets are done with by then.
  std::vector<Report> decode(std::span<Packet> packets, const Poll& poll);

  /// Not for sending or receiving.
  Decoder& decoder() { return decoder_; }
  [[nodiscard]] const Limits& limits() const { return limits_; }

private:
  /// One call of decode(). The `stream` of its packets is its key, and their `tag` is their place.
  struct Order {
    std::vector<Report> reports;
    std::size_t sent = 0; ///< Zero until all that will be sent has been.
    std::size_t received = 0;
    std::condition_variable all_received{};
  };

  void send(std::span<const Packet> packets, std::size_t& sent, const Poll& poll);
  void receive_all();

  Decoder decoder_;
  Limits limits_;
  std::timed_mutex sending_; ///< Keeps the packets of an order together, so that it ends sooner.

  std::mutex mutex_;
  std::unordered_map<std::uint32_t, Order*> orders_;
  std::uint32_t next_key_ = 0;

  std::atomic<bool> is_closing_ = false;
  std::thread receiver_;
};

} // namespace mjpegcl::loader
