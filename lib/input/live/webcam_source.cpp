// A webcam's frames, straight from the buffers that its driver fills.
#include "input/live/webcam_device.hpp"
#include "input/network/deadline.hpp"
#include "input/source.hpp"

#include <mjpegcl/stream_parser.hpp>

#include <atomic>
#include <cmath>
#include <utility>

#include <poll.h>
#include <sys/mman.h>

namespace mjpegcl::input {
namespace {

constexpr v4l2_buf_type capture = V4L2_BUF_TYPE_VIDEO_CAPTURE;

v4l2_buffer buffer_request(std::uint32_t index = 0) {
  v4l2_buffer buffer{};
  buffer.type = capture;
  buffer.memory = V4L2_MEMORY_MMAP;
  buffer.index = index;
  return buffer;
}

/// The device with its mapped buffers. Packets keep it alive.
struct Buffers {
  explicit Buffers(const std::string& path) : device{path} {}
  ~Buffers() {
    for (const Bytes mapping : mappings)
      munmap(const_cast<std::uint8_t*>(mapping.data()), mapping.size());
  }

  void map() {
    v4l2_requestbuffers request{};
    request.count = 8; // A quarter of a second at 30 frames a second, to ride out a late read.
    request.type = capture;
    request.memory = V4L2_MEMORY_MMAP;
    device.control(VIDIOC_REQBUFS, &request, "get its buffers");
    mappings.reserve(request.count);
    for (std::uint32_t index = 0; index < request.count; ++index) {
      v4l2_buffer buffer = buffer_request(index);
      device.control(VIDIOC_QUERYBUF, &buffer, "find a buffer");
      void* start =
          mmap(nullptr, buffer.length, PROT_READ, MAP_SHARED, device.descriptor(), buffer.m.offset);
      if (start == MAP_FAILED) device.fail(errno, "map a buffer");
      mappings.emplace_back(static_cast<const std::uint8_t*>(start), buffer.length);
      queue(index);
    }
  }

  /// Gives a buffer to the driver. Any thread may call it. A failure shows in the next wait.
  void queue(std::uint32_t index) noexcept {
    v4l2_buffer buffer = buffer_request(index);
    if (device.try_control(VIDIOC_QBUF, &buffer) == 0) ++queued;
  }

  WebcamDevice device;
  std::vector<Bytes> mappings;
  std::atomic<int> queued = 0;
};

class WebcamSource final : public Source {
public:
  WebcamSource(const std::string& path, const ReaderOptions& options)
      : buffers_{std::make_shared<Buffers>(path)}, deadline_{path, options} {
    set_size(options.webcam.size);
    set_rate(options.webcam.rate);
    buffers_->map();
    v4l2_buf_type type = capture;
    device().control(VIDIOC_STREAMON, &type, "start it");
  }

  ~WebcamSource() override {
    v4l2_buf_type type = capture;
    device().try_control(VIDIOC_STREAMOFF, &type);
  }

  std::optional<Packet> next() override {
    while (!after_loss_) {
      const v4l2_buffer filled = wait_for_buffer();
      Packet packet = packet_of(filled);
      const bool is_intact = (filled.flags & V4L2_BUF_FLAG_ERROR) == 0 && !packet.data.empty();
      // A frame that the driver marks as corrupt is skipped. The gap in the sequence numbers then
      // counts it as lost.
      if (!is_intact || !parser_.complete(packet)) continue;
      deadline_.renew();
      const std::optional<FrameStamp> before =
          std::exchange(latest_, FrameStamp{filled.sequence, packet.timestamp});
      // The sequence number wraps around, and some drivers leave it at zero.
      const auto steps = before ? static_cast<std::int32_t>(filled.sequence - before->sequence) : 0;
      if (steps <= 1) return packet;
      const std::int64_t step = (packet.timestamp - before->timestamp) / steps;
      after_loss_ = std::move(packet);
      return Packet{.timestamp = before->timestamp + step,
                    .loss = Loss{"the driver dropped them, or marked them as corrupt",
                                 static_cast<std::uint64_t>(steps - 1)}};
    }
    return std::exchange(after_loss_, std::nullopt);
  }

  void describe(StreamInfo& info) const override {
    info.container = "v4l2";
    info.is_live = true;
    info.time_base = {1, 1'000'000};
    info.start_time = latest_.value_or(FrameStamp{}).timestamp;
    info.frame_rate = rate_;
  }

private:
  struct FrameStamp {
    std::uint32_t sequence = 0;
    std::int64_t timestamp = 0;
  };

  [[nodiscard]] const WebcamDevice& device() const { return buffers_->device; }

  /// A driver silently substitutes the nearest mode that it has, so the callers check what it
  /// chose.
  [[noreturn]] void refuse_mode(const std::string& wanted) const {
    device().fail(ErrorCode::invalid_argument,
                  "it has no MJPEG mode " + wanted + "; `mjpegcl info` lists those that it has");
  }

  void set_size(Size wanted) const {
    v4l2_format format{};
    format.type = capture;
    device().control(VIDIOC_G_FMT, &format, "get its format");
    v4l2_pix_format& pixels = format.fmt.pix;
    pixels.pixelformat = device().jpeg_format();
    pixels.field = V4L2_FIELD_ANY;
    pixels.bytesperline = pixels.sizeimage = 0;
    if (wanted != Size{})
      std::tie(pixels.width, pixels.height) = std::pair{wanted.width, wanted.height};
    device().control(VIDIOC_S_FMT, &format, "set its format");
    if (wanted == Size{} ||
        wanted == Size{static_cast<int>(pixels.width), static_cast<int>(pixels.height)})
      return;
    refuse_mode("of " + std::to_string(wanted.width) + "x" + std::to_string(wanted.height));
  }

  void set_rate(std::optional<Ratio> wanted) {
    v4l2_streamparm parameters{};
    parameters.type = capture;
    v4l2_fract& interval = parameters.parm.capture.timeperframe;
    if (wanted)
      std::tie(interval.numerator, interval.denominator) =
          std::pair{wanted->denominator, wanted->numerator};
    if (device().try_control(wanted ? VIDIOC_S_PARM : VIDIOC_G_PARM, &parameters) == 0)
      rate_ = rate_of(interval);
    // The rate may be off by 1%, so that a request for 30 accepts 29.97.
    if (!wanted || (rate_ && std::abs(rate_->value() / wanted->value() - 1) < 0.01)) return;
    refuse_mode("at that rate and size");
  }

  v4l2_buffer wait_for_buffer() {
    for (deadline_.resume();;) {
      v4l2_buffer buffer = buffer_request();
      const int error = device().try_control(VIDIOC_DQBUF, &buffer);
      if (error == 0) --buffers_->queued;
      if (error != 0 && error != EAGAIN) device().fail(error, "get a frame");
      deadline_.check();
      if (error == 0) return buffer;
      // The wait is in short steps, so that the deadline is checked between them.
      constexpr int poll_milliseconds = 100;
      pollfd request{.fd = device().descriptor(), .events = POLLIN, .revents = 0};
      poll(&request, 1, poll_milliseconds);
    }
  }

  /// The buffer goes back to the driver when the packet is dropped. If the app holds so many that
  /// the driver would run out, the packet is a copy instead.
  [[nodiscard]] Packet packet_of(const v4l2_buffer& filled) const {
    const Bytes mapping = buffers_->mappings.at(filled.index);
    const Bytes data = mapping.first(std::min<std::size_t>(filled.bytesused, mapping.size()));
    const std::shared_ptr<const void> loan{
        mapping.data(),
        [buffers = buffers_, index = filled.index](const void*) { buffers->queue(index); }};
    // The driver drops frames when it runs out of buffers. So if few are left, this frame is
    // copied, and its buffer goes back at once.
    constexpr int least_queued = 3;
    Packet packet = buffers_->queued >= least_queued ? Packet{.data = data, .owner = loan}
                                                     : Packet::from({data.begin(), data.end()});
    packet.timestamp = std::int64_t{filled.timestamp.tv_sec} * 1'000'000 + filled.timestamp.tv_usec;
    return packet;
  }

  std::shared_ptr<Buffers> buffers_;
  Deadline deadline_;
  std::optional<Ratio> rate_;
  StreamParser parser_;
  std::optional<FrameStamp> latest_;
  std::optional<Packet> after_loss_;
};

} // namespace

std::unique_ptr<Source> open_webcam(const std::string& path, const ReaderOptions& options) {
  return std::make_unique<WebcamSource>(path, options);
}

} // namespace mjpegcl::input
