#pragma once

#include "loader/request.hpp"

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <unordered_map>

namespace mjpegcl::loader {

/// A decoder with which several threads may decode lists of images at the same time. Their images
/// share its batches. A thread of its own receives the frames, and reports each one to the caller
/// that sent it.
class SharedDecoder {
public:
  explicit SharedDecoder(const Options& options);
  SharedDecoder(const SharedDecoder&) = delete;
  SharedDecoder& operator=(const SharedDecoder&) = delete;
  ~SharedDecoder();

  /// Packets that one thread sends, and then waits for together. Each must have one output, with a
  /// destination. send() sets their `stream` to the submission's key, and their `tag` to their
  /// position in it.
  class Submission {
  public:
    explicit Submission(SharedDecoder& owner);
    Submission(const Submission&) = delete;
    Submission& operator=(const Submission&) = delete;
    /// Waits until the decoder has finished with the packets, so they need no owners.
    ~Submission();

    void send(std::span<Packet> packets, const Poll& poll);
    /// Waits for the packets sent since the last call, and returns a report for each. Only the
    /// status, route and error are filled in.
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

  /// The caller must not send or receive with it.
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
