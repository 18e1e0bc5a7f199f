#include "contenders/seeking.hpp"

#include "contenders/library.hpp"
#include "contenders/pixels.hpp"
#include "contenders/programs.hpp"

#include <mjpegcl/clip.hpp>

#include <random>

namespace mjpegcl::bench {
namespace {

std::string saved(const Clip& clip, const std::string& path) {
  save_clip(clip, clip.packets.size(), path);
  return path;
}

class Seeking final : public Contender {
public:
  Seeking(const Clip& clip, const Options& options)
      : clip_{clip}, options_{options}, file_{saved(clip, folder_ / "clip.mjpeg")},
        pick_{0, file_.frame_count() - 1}, decoder_{options} {}

  void decode(std::size_t /*first*/, std::size_t count) override {
    for (std::size_t done = 0; done < count; done += granule()) {
      decoder_.decode(file_.packets(pick()), [&](const Frame& frame) { tally_.count(frame); });
    }
  }

  std::string verify() override {
    const std::vector<std::uint64_t> numbers = pick();
    ExactnessCheck check{options_};
    std::size_t index = 0;
    decoder_.decode(file_.packets(numbers), [&](Frame frame) {
      if (index < SpotCheck::max_frames) check.add(std::move(frame), clip_[numbers[index++]]);
    });
    check.finish();
    return "exact" + tally_.strays(decoder_.configuration().route);
  }

  [[nodiscard]] Setup setup() const override { return {}; }
  /// 256 frames, or fewer if they are larger than full HD.
  [[nodiscard]] std::size_t granule() const override {
    return std::clamp<std::size_t>(std::size_t{256} * 1920 * 1080 / pixels_, 1, 256);
  }

private:
  std::vector<std::uint64_t> pick() {
    std::vector<std::uint64_t> numbers(granule());
    std::ranges::generate(numbers, [&] { return pick_(random_); });
    return numbers;
  }

  const Clip& clip_;
  std::size_t pixels_ = frame_pixels(clip_);
  Options options_;
  TemporaryFolder folder_;
  mjpegcl::Clip file_;
  std::mt19937 random_;
  std::uniform_int_distribution<std::uint64_t> pick_;
  Decoder decoder_;
  RouteCounter tally_;
};

} // namespace

Candidate seeking_candidate(const Clip& clip, const Options& options) {
  return {"mjpegcl", Side::ours,
          [&clip, options] { return std::make_unique<Seeking>(clip, options); }};
}

} // namespace mjpegcl::bench
