#include <mjpegcl/decoder.hpp>

#include "pipeline/pipeline.hpp"

namespace mjpegcl {

Decoder::Decoder(const Options& options)
    : pipeline_{opencl::translating([&] { return std::make_unique<Pipeline>(options); })} {}

Decoder::Decoder(Decoder&&) noexcept = default;

Decoder& Decoder::operator=(Decoder&& other) noexcept {
  Decoder taken{std::move(other)};
  pipeline_.swap(taken.pipeline_);
  return *this;
}

Decoder::~Decoder() {
  // Its destructor would wait for threads that only the parent has.
  if (pipeline_ && pipeline_->is_inherited()) std::ignore = pipeline_.release();
}

Decoder::Pipeline& Decoder::own_pipeline() const {
  if (pipeline_->is_inherited()) {
    throw Error{ErrorCode::invalid_argument,
                "the decoder was made before a fork(); a child process needs a decoder of its own"};
  }
  return *pipeline_;
}

const Decoder::Pipeline& Decoder::pipeline() const {
  own_pipeline().await_device();
  return *pipeline_;
}

bool Decoder::send(const Packet& packet) {
  return send(packet, {});
}

bool Decoder::send(const Packet& packet, std::chrono::nanoseconds timeout) {
  return send_some({&packet, 1}, timeout) == 1;
}

std::size_t Decoder::send_some(std::span<const Packet> packets, std::chrono::nanoseconds timeout) {
  for (const Packet& packet : packets) {
    if (packet.data.empty() || packet.owner) continue;
    throw Error{ErrorCode::invalid_argument,
                "a packet that is sent needs an owner, since its bytes are read after the call"};
  }
  return own_pipeline().send(packets, timeout);
}

std::optional<Frame> Decoder::receive() {
  return own_pipeline().scheduler().receive(std::nullopt);
}

std::optional<Frame> Decoder::try_receive(std::chrono::nanoseconds timeout) {
  return own_pipeline().scheduler().receive(timeout);
}

void Decoder::decode(std::span<const Packet> packets, const std::function<void(Frame)>& consume) {
  if (frames_in_flight() > 0) {
    throw Error{ErrorCode::invalid_argument, "decode() was called with frames in flight"};
  }
  try {
    while (true) {
      packets = packets.subspan(own_pipeline().send(packets, {}));
      if (packets.empty()) break;
      consume(receive().value());
    }
    while (std::optional<Frame> frame = receive()) consume(std::move(*frame));
  } catch (...) {
    // A packet may have no owner that keeps its bytes alive, so no thread may read one after this
    // call returns.
    reset();
    throw;
  }
}

std::vector<Frame> Decoder::decode(std::span<const Packet> packets) {
  std::vector<Frame> frames(packets.size());
  const std::uint64_t first = own_pipeline().scheduler().packets_sent();
  decode(packets, [&](Frame frame) { frames.at(frame.index - first) = std::move(frame); });
  return frames;
}

Frame Decoder::decode(Bytes jpeg) {
  const Packet packet{.data = jpeg};
  return std::move(decode(std::span{&packet, 1}).front());
}

void Decoder::reset() {
  own_pipeline().scheduler().reset();
}

std::size_t Decoder::release_idle_memory() {
  return own_pipeline().release_idle_memory();
}

std::shared_ptr<std::uint8_t[]> Decoder::allocate_for_packets(std::size_t bytes) {
  return own_pipeline().allocate_for_packets(bytes);
}

std::size_t Decoder::frames_in_flight() const {
  return own_pipeline().scheduler().frames_in_flight();
}

Configuration Decoder::configuration() const {
  return pipeline().configuration();
}

std::vector<StageRun> Decoder::take_profile() {
  return own_pipeline().engine().profiler.take();
}

} // namespace mjpegcl
