#include "contenders/libjpeg.hpp"

#include "measure/threads.hpp"

#include <mjpegcl/reference.hpp>

namespace mjpegcl::bench {
namespace {

class Libjpeg final : public Contender {
public:
  Libjpeg(const Clip& clip, const Options& options, int threads) : clip_{clip} {
    for (int thread = 0; thread < threads; ++thread) decoders_.emplace_back(options);
  }

  void decode(std::size_t first, std::size_t count) override {
    share_out(count, setup().threads, [&](std::size_t index, int thread) {
      decoders_[thread].decode(clip_[first + index]);
    });
  }

  std::string verify() override { return "the reference"; }

  [[nodiscard]] Setup setup() const override {
    return {.threads = static_cast<int>(decoders_.size())};
  }

  [[nodiscard]] std::size_t granule() const override { return decoders_.size(); }

private:
  const Clip& clip_;
  std::vector<ReferenceDecoder> decoders_;
};

} // namespace

Candidate libjpeg_candidate(const Clip& clip, const Options& options, int threads) {
  return {threads == 1 ? "libjpeg-turbo, one thread" : "libjpeg-turbo", Side::peer,
          [&clip, options, threads] { return std::make_unique<Libjpeg>(clip, options, threads); }};
}

} // namespace mjpegcl::bench
