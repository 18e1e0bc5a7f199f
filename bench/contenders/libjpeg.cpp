#include "contenders/libjpeg.hpp"

#include "compare/reference_threads.hpp"

namespace mjpegcl::bench {
namespace {

class Libjpeg final : public Contender {
public:
  Libjpeg(const Clip& clip, const Options& options, int threads)
      : clip_{clip}, decoders_{options, threads} {}

  void decode(std::size_t first, std::size_t count) override {
    decoders_.decode(clip_.packets, first, count);
  }
  std::string verify() override { return "the reference"; }
  [[nodiscard]] Setup setup() const override { return {.threads = decoders_.threads()}; }
  [[nodiscard]] std::size_t granule() const override { return decoders_.threads(); }

private:
  const Clip& clip_;
  compare::ReferenceThreads decoders_;
};

} // namespace

Candidate libjpeg_candidate(const Clip& clip, const Options& options, int threads) {
  return {threads == 1 ? "libjpeg-turbo, one thread" : "libjpeg-turbo", Side::peer,
          [&clip, options, threads] { return std::make_unique<Libjpeg>(clip, options, threads); }};
}

} // namespace mjpegcl::bench
