// Sends frames out while upstream is idle.
#pragma once

#include "handles.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace mjpegcl::gstreamer {

/// GstVideoDecoder calls an element only when a buffer or an event comes in, so a frame that
/// becomes ready after that would wait for the next. This thread stands in for upstream meanwhile.
/// It takes the same two locks as upstream's thread does, so the element never runs on both at
/// once.
class DeliveryThread {
public:
  /// `deliver` sends out what is ready, and returns whether frames are still on their way.
  DeliveryThread(GstVideoDecoder* element, std::function<bool()> deliver);

  /// Says that frames are on their way.
  void wake();

private:
  void run(const std::stop_token& stop);
  void try_to_deliver();

  GstVideoDecoder* element_;
  std::function<bool()> deliver_;
  std::mutex mutex_;
  std::condition_variable_any woken_;
  bool has_work_ = false;
  std::jthread thread_;
};

} // namespace mjpegcl::gstreamer
