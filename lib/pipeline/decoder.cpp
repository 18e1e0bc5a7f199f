#include <mjpegcl/decoder.hpp>

#include "pipeline/pipeline.hpp"

namespace mjpegcl {

Decoder::Decoder(const Options& options)
    : pipeline_{opencl::translating([&] { return std::make_unique<Pipeline>(options); })} {}

Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

bool Decoder::send(const Packet& packet) {
  return send(packet, {});
}

bool Decoder::send(const Packet& packet, std::chrono::nanoseconds timeout) {
  if (!packet.data.empty() && !packet.owner) {
    throw Error{ErrorCode::invalid_argument,
                "a packet that is sent needs an owner, since its bytes are read after the call"};
  }
  return pipeline_->send(packet, timeout);
}

std::optional<Frame> Decoder::receive() {
  return pipeline_->receive(std::nullopt);
}

std::optional<Frame> Decoder::try_receive(std::chrono::nanoseconds timeout) {
  return pipeline_->receive(timeout);
}

void Decoder::decode(std::span<const Packet> packets, const std::function<void(Frame)>& consume) {
  if (frames_in_flight() > 0) {
    throw Error{ErrorCode::invalid_argument, "decode() was called with frames in flight"};
  }
  try {
    for (const Packet& packet : packets) {
      while (!pipeline_->send(packet, {})) consume(receive().value());
    }
    while (std::optional<Frame> frame = receive()) consume(std::move(*frame));
  } catch (...) {
    reset(); // The packets need have no owner, so none may be read once we have left.
    throw;
  }
}

std::vector<Frame> Decoder::decode(std::span<const Packet> packets) {
  std::vector<Frame> frames(packets.size());
  const std::uint64_t first = pipeline_->packets_sent();
  decode(packets, [&](Frame frame) { frames.at(frame.index - first) = std::move(frame); });
  return frames;
}

Frame Decoder::decode(Bytes jpeg) {
  const Packet packet{.data = jpeg};
  return std::move(decode(std::span{&packet, 1}).front());
}

void Decoder::reset() {
  pipeline_->reset();
}

std::size_t Decoder::frames_in_flight() const {
  return pipeline_->frames_in_flight();
}

Configuration Decoder::configuration() const {
  return pipeline_->configuration();
}

std::vector<StageRun> Decoder::take_profile() {
  return pipeline_->take_profile();
}

} // namespace mjpegcl
