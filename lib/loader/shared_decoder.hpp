#pragma once

#include "loader/request.hpp"

#include <atomic>
#include <condition_variable>
#include <list>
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

  /// Packets that one thread sends, and then waits for together. Each has one output, with a
  /// destination. Their `stream` is the order's key, and their `tag` is their place in it.
  class Submission {
  public:
    explicit Submission(SharedDecoder& owner);
    Submission(const Submission&) = delete;
    Submission& operator=(const Submission&) = delete;
    /// Waits until the decoder has finished with the packets, so they need no owners.
    ~Submission();

    void send(std::span<Packet> packets, const Poll& poll);
    /// Returns a report for each packet since the last call, with only what its frame says.
    std::vector<Report> finish();

  private:
    friend SharedDecoder;

    SharedDecoder& owner_;
    std::uint32_t key_ = 0;
    std::size_t sent_ = 0;
    // The owner's mutex guards these.
    std::vector<Report> reports_;
    std::size_t received_ = 0;
    std::size_t awaited_ = 0;
    std::condition_variable all_received_;
  };

  /// Not for sending or receiving.
  Decoder& decoder() { return decoder_; }
  [[nodiscard]] const Limits& limits() const { return limits_; }

private:
  class Turn;

  void receive_all();

  Decoder decoder_;
  Limits limits_;

  std::mutex mutex_;
  std::unordered_map<std::uint32_t, Submission*> submissions_;
  std::uint32_t next_key_ = 0;
  std::list<Turn*> turns_; ///< The first is sending, and the others wait.

  std::atomic<bool> is_closing_ = false;
  std::thread receiver_;
};

} // namespace mjpegcl::loader
