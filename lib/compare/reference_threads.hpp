#pragma once

#include <mjpegcl/reference.hpp>

namespace mjpegcl::compare {

/// libjpeg-turbo at its fastest: each thread decodes whole frames, in no order, into a buffer that
/// it uses again.
class ReferenceThreads {
public:
  ReferenceThreads(const Options& options, int threads);

  /// Decodes `count` packets from number `first` on, going round the list, and drops the frames.
  void decode(std::span<const Packet> packets, std::size_t first, std::size_t count);
  [[nodiscard]] int threads() const { return static_cast<int>(decoders_.size()); }

private:
  std::vector<ReferenceDecoder> decoders_;
};

} // namespace mjpegcl::compare
