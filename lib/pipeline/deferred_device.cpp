#include "pipeline/deferred_device.hpp"

#include "picture/destination.hpp"
#include "picture/frame_plan.hpp"
#include "picture/status.hpp"
#include "picture/storage.hpp"
#include "runtime/process.hpp"

#include <algorithm>
#include <thread>

namespace mjpegcl {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

/// Opening a GPU, pinning its buffers and closing it take about this long together. A job is long
/// if the libjpeg route would take as much, so that no job loses much more than that to a wrong
/// guess.
constexpr Seconds long_job{0.6};
/// So much work on each thread shows how fast the CPU decodes a job's frames.
constexpr Seconds enough_to_judge_by = long_job / 30;

/// The work in some packets, going by their size. Even the smallest costs as much as a few kB.
std::size_t work_in(std::span<const Packet> packets) {
  constexpr std::size_t overhead = 2'000;
  std::size_t bytes = 0;
  for (const Packet& packet : packets) bytes += packet.data.size() + overhead;
  return bytes;
}

/// Roughly how long one thread takes for a frame.
Seconds cpu_time_for(const Packet& packet, const picture::FramePlan& plan) {
  const auto area = [](const Rect& rect) { return 1.0 * rect.width * rect.height; };
  double pixels = 0;
  for (const picture::Rendering& rendering : plan.renderings) pixels += area(rendering.rects[0]);
  for (const picture::Resize& resize : plan.resizes) pixels += area(resize.source);
  return 10ns * packet.data.size() + 2ns * pixels;
}

/// A GPU needs pinned memory for the outputs of a dozen frames or more. For 8K frames, getting and
/// freeing it takes longer than opening the GPU.
Seconds pinning_time_for(const Frame& frame) {
  Seconds time{};
  picture::for_each_live_output(frame, [&](const Frame& output, std::size_t /*number*/) {
    time += 10ns * picture::pixel_bytes(output);
  });
  return time;
}

} // namespace

/// Before any frame has been decoded, the job's length can only be guessed from its bytes. The
/// constant is what one thread decodes in the time of a `long_job`.
bool DeferredDevice::is_long(std::uint64_t bytes, int threads) {
  constexpr std::uint64_t bytes_a_thread = 40'000'000;
  return bytes >= bytes_a_thread * threads;
}

/// Frames that are resized, or have few bytes for their pixels, take far longer than that guess.
bool DeferredDevice::will_be_long(std::uint64_t bytes, std::chrono::nanoseconds cpu_time) const {
  const Seconds so_far = cpu_time / options_->threads;
  return so_far >= enough_to_judge_by && so_far * bytes >= break_even_ * sent_bytes_;
}

bool DeferredDevice::is_needed_by(std::span<const Packet> packets) {
  const auto is_off_host = [](const Output& output) {
    return (output.destination ? output.destination->memory : output.memory) != Memory::host;
  };
  return std::ranges::any_of(packets, [&](const Packet& packet) {
    return is_off_host({.destination = packet.destination}) ||
           std::ranges::any_of(packet.outputs, is_off_host);
  });
}

void DeferredDevice::judge_by_first_packet(const Packet& first, std::uint64_t bytes) {
  break_even_ = long_job;
  picture::FramePlan plan;
  Frame frame;
  try {
    plan.read(first, *options_, frame);
    plan.choose_steps(frame);
  } catch (const Error&) {
    return; // Its frame will say what is wrong with the packet.
  }
  break_even_ += pinning_time_for(frame);
  const Seconds frame_time = cpu_time_for(first, plan);
  const double frames_for_a_thread = 1.0 * bytes / work_in({&first, 1}) / options_->threads;
  is_worth_waiting_for_ = plan.fields[0].libjpeg_reason.empty() &&
                          frame_time >= enough_to_judge_by &&
                          frame_time * frames_for_a_thread >= break_even_;
}

void DeferredDevice::foresee(std::span<const Packet> packets, std::chrono::nanoseconds cpu_time) {
  if (opening_.valid() || packets.empty()) return;
  const std::uint64_t bytes = std::max(options_->expected_bytes, sent_bytes_ + work_in(packets));
  if (sent_bytes_ == 0) judge_by_first_packet(packets.front(), bytes);
  if (!is_long(bytes, options_->threads) && !will_be_long(bytes, cpu_time)) return;
  // This call records that this process uses the driver, so that a child that is forked while the
  // device opens will not use it.
  std::ignore = opencl::driver_is_inherited();
  std::packaged_task open{
      [](bool is_exiting) { return is_exiting ? std::nullopt : opencl::open_device("auto"); }};
  auto opened = open.get_future();
  std::thread{[open = std::move(open)]() mutable {
    const runtime::ExitDelay exit_delay;
    // If the decoder has gone, the device goes with this task, and exit() must wait for that too.
    auto task = std::move(open);
    task(exit_delay.is_too_late());
  }}.detach();
  opening_ = std::move(opened);
}

void DeferredDevice::note_sent(std::span<const Packet> packets) {
  sent_bytes_ += work_in(packets);
}

bool DeferredDevice::is_ready() const {
  return opening_.valid() && opening_.wait_for(std::chrono::seconds{}) == std::future_status::ready;
}

std::optional<opencl::Device> DeferredDevice::take() {
  return opening_.valid() ? opening_.get() : opencl::open_device("auto");
}

} // namespace mjpegcl
