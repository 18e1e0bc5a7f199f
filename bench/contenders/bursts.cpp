#include "contenders/bursts.hpp"

namespace mjpegcl::bench {
namespace {

class Bursts final : public Contender {
public:
  Bursts(Candidate candidate, std::size_t frames, Start start)
      : candidate_{std::move(candidate)}, frames_{frames}, start_{start} {}

  void decode(std::size_t first, std::size_t count) override {
    for (std::size_t done = 0; done < count; done += frames_) {
      if (start_ == Start::cold) contender_.reset();
      if (!contender_) contender_ = candidate_.make();
      contender_->decode(first + done, frames_);
    }
  }

  std::string verify() override { return contender_->verify(); }

  /// Asking a new decoder for its setup would open its device, which the next burst would pay for.
  [[nodiscard]] Setup setup() const override { return {}; }
  [[nodiscard]] std::size_t granule() const override { return frames_; }

private:
  Candidate candidate_;
  std::size_t frames_;
  Start start_;
  std::unique_ptr<Contender> contender_;
};

} // namespace

Candidate in_bursts(const Candidate& candidate, std::size_t frames, Start start) {
  return {candidate.name, candidate.side,
          [=] { return std::make_unique<Bursts>(candidate, frames, start); }};
}

} // namespace mjpegcl::bench
