#pragma once

#include "input.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace mjpegcl::cli {

struct Decoded {
  Frame frame{};
  Origin origin{};
  Packet packet{}; ///< Set only with Feed::Config::keeps_packets.
};

/// Reads and sends packets on a thread of its own, so that a silent camera never holds back a
/// frame that is ready, and reading does not wait for writing.
class Feed {
public:
  struct Config {
    std::function<std::optional<InputPacket>()> supply{};
    /// This is called if the frames that the caller holds fill the memory budget. It must drop
    /// them.
    std::function<void()> release_frames = [] {};
    bool keeps_packets = false;
  };

  Feed(Decoder& decoder, Config config);
  ~Feed();

  /// Returns the next frame, or nothing at the end or after Ctrl-C. An exception from `supply` is
  /// rethrown here, after the frames that came before it.
  std::optional<Decoded> next();

private:
  void send_all();
  Frame receive();

  Decoder& decoder_;
  Config config_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<InputPacket> sent_;
  bool is_finished_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;
};

} // namespace mjpegcl::cli
