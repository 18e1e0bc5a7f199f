// Pushes decoded frames downstream while upstream is idle.
#pragma once

#include "handles.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace mjpegcl::gstreamer {

/// GstVideoDecoder calls an element only when a buffer or an event comes in, so a frame that
/// becomes ready in between would wait for the next buffer. This thread pushes such frames. It
/// takes the same two locks as upstream's thread, so the element never runs on both threads at
/// once.
class DeliveryThread {
public:
  /// `deliver` pushes the frames that are ready, and returns whether more are still being decoded.
  DeliveryThread(GstVideoDecoder* element, std::function<bool()> deliver);

  /// Tells the thread that frames are being decoded.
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
