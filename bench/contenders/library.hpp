// mjpegcl through its C++ API, with one calling thread.
#pragma once

#include "contenders/contender.hpp"

#include <mjpegcl/decoder.hpp>

#include <map>

namespace mjpegcl::bench {

/// Sends `packet(0)` to `packet(count - 1)` and receives every frame.
template <class PacketAt, class Consume>
void pump(Decoder& decoder, std::size_t count, const PacketAt& packet, const Consume& consume) {
  for (std::size_t index = 0; index < count; ++index) {
    const Packet& next = packet(index);
    while (!decoder.send(next))
      if (auto frame = decoder.receive()) consume(std::move(*frame));
    while (auto frame = decoder.try_receive()) consume(std::move(*frame));
  }
  while (auto frame = decoder.receive()) consume(std::move(*frame));
}

Setup setup_of(const Configuration& configuration);

/// Counts frames by route, so that no figure is taken for the kernels' when it is libjpeg-turbo's.
class RouteCounter {
public:
  /// Throws if the frame failed by no fault of its bytes, since failing is faster than decoding.
  void count(const Frame& frame);
  /// Says what became of the frames that left the route `expected`. Empty if none did.
  [[nodiscard]] std::string strays(Route expected) const;

private:
  std::size_t frames_ = 0;
  std::size_t failed_ = 0;
  std::map<Route, std::size_t> routes_;
};

class LibraryContender : public Contender {
public:
  LibraryContender(const Clip& clip, const Options& options);

  void decode(std::size_t first, std::size_t count) override;
  std::string verify() override;
  [[nodiscard]] Setup setup() const override { return setup_of(decoder_.configuration()); }

  Decoder& decoder() { return decoder_; }

protected:
  /// The packet to send for a frame of the clip.
  virtual const Packet& packet(std::size_t index) { return clip_[index]; }

private:
  const Clip& clip_;
  Options options_;
  Decoder decoder_;
  RouteCounter tally_;
};

/// Named "mjpegcl" and the route, unless that is automatic.
Candidate library_candidate(const Clip& clip, const Options& options);

} // namespace mjpegcl::bench
