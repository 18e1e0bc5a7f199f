#include "compare/reference_threads.hpp"

#include "runtime/share_out.hpp"

namespace mjpegcl::compare {

ReferenceThreads::ReferenceThreads(const Options& options, int threads) {
  for (int thread = 0; thread < threads; ++thread) decoders_.emplace_back(options);
}

void ReferenceThreads::decode(std::span<const Packet> packets, std::size_t first,
                              std::size_t count) {
  runtime::share_out(count, threads(), [&](std::size_t index, int thread) {
    decoders_[thread].decode(packets[(first + index) % packets.size()]);
  });
}

} // namespace mjpegcl::compare
