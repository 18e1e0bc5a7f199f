#include "delivery_thread.hpp"

#include <utility>

namespace mjpegcl::gstreamer {

DeliveryThread::DeliveryThread(GstVideoDecoder* element, std::function<bool()> deliver)
    : element_{element}, deliver_{std::move(deliver)}, thread_{[this](const std::stop_token& stop) {
        run(stop);
      }} {}

void DeliveryThread::wake() {
  const std::scoped_lock lock{mutex_};
  if (!std::exchange(has_work_, true)) woken_.notify_one();
}

void DeliveryThread::run(const std::stop_token& stop) {
  // The thread polls, because waiting for a frame while it holds the locks would delay upstream's
  // next buffer.
  constexpr std::chrono::microseconds interval{500};
  std::unique_lock lock{mutex_};
  while (woken_.wait(lock, stop, [&] { return has_work_; }) && !stop.stop_requested()) {
    lock.unlock();
    std::this_thread::sleep_for(interval);
    try_to_deliver();
    lock.lock();
  }
}

void DeliveryThread::try_to_deliver() {
  // If the lock is taken, upstream's thread is inside the element, and delivers the frames itself.
  if (!GST_PAD_STREAM_TRYLOCK(element_->sinkpad)) return;
  GST_VIDEO_DECODER_STREAM_LOCK(element_);
  const bool has_more = !GST_PAD_IS_FLUSHING(element_->sinkpad) && deliver_();
  {
    const std::scoped_lock lock{mutex_};
    has_work_ = has_more;
  }
  GST_VIDEO_DECODER_STREAM_UNLOCK(element_);
  GST_PAD_STREAM_UNLOCK(element_->sinkpad);
}

} // namespace mjpegcl::gstreamer
