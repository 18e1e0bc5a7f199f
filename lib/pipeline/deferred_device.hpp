// Spares a short job the time that a GPU takes to open, in which the CPU decodes hundreds of
// frames.
#pragma once

#include "opencl/device.hpp"

#include <mjpegcl/options.hpp>
#include <mjpegcl/packet.hpp>

#include <future>

namespace mjpegcl {

/// The automatic device, before a decoder has it. It is opened on a thread of its own once the job
/// has proved long enough, and destroying this does not wait for that. One thread at a time.
class DeferredDevice {
public:
  /// `options` must have the actual number of threads, and outlive this.
  explicit DeferredDevice(const Options& options) : options_{&options} {}

  /// Whether a job of so many bytes of packets is worth a device.
  static bool is_long(std::uint64_t bytes, int threads);
  /// Whether these packets have outputs that only a device can hold.
  static bool is_needed_by(std::span<const Packet> packets);

  /// Begins to open the device if these packets, with those sent so far, make the job a long one.
  /// `cpu_time` is what all threads together have spent on those so far.
  void foresee(std::span<const Packet> packets, std::chrono::nanoseconds cpu_time);
  void note_sent(std::span<const Packet> packets);

  /// Whether the job is long, and its frames are so large that the decoder should wait for the
  /// device. By the time that such frames have shown how slow they are, the CPU would have been
  /// given too many of them.
  [[nodiscard]] bool is_worth_waiting_for() const { return is_worth_waiting_for_; }
  /// Whether take() would return at once.
  [[nodiscard]] bool is_ready() const;
  /// As opencl::open_device("auto"). Call it once.
  std::optional<opencl::Device> take();

private:
  void judge_by_first_packet(const Packet& first, std::uint64_t bytes);
  [[nodiscard]] bool will_be_long(std::uint64_t bytes, std::chrono::nanoseconds cpu_time) const;

  const Options* options_;
  /// The device pays for itself if the job would take the CPU longer than this.
  std::chrono::duration<double> break_even_{};
  bool is_worth_waiting_for_ = false;
  std::uint64_t sent_bytes_ = 0;
  std::future<std::optional<opencl::Device>> opening_;
};

} // namespace mjpegcl
