#include "report/verdict.hpp"

#include <gmock/gmock.h>

namespace mjpegcl::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Outcome outcome(std::vector<Series> series) {
  return {{"clip", "job", frames_per_second, std::move(series)}};
}

Findings on_a_gpu() {
  Findings findings{
      .clip = "clip",
      .to_device = outcome({{"mjpegcl host", Side::ours, {7'000}},
                            {"mjpegcl device", Side::ours, {100'000}},
                            {"nvJPEG hybrid", Side::peer, {2'000}},
                            {"nvJPEG hardware", Side::peer, {5'000}}}),
      .to_host = outcome({{.name = "mjpegcl device", .samples = {8'000}, .startup = Seconds{0.1}},
                          {"mjpegcl libjpeg", Side::ours, {2'000}},
                          {"libjpeg-turbo", Side::peer, {1'600}}}),
      .gpu_opening = Seconds{0.3}};
  findings.to_device.value().limits["mjpegcl device"] = "the upload";
  return findings;
}

TEST(Verdict, NamesTheFastestWayItsLeadItsLimitAndWhenTheGpuPays) {
  // 0.4 s over 1/2000 - 1/8000 s a frame is 1,067 frames.
  EXPECT_THAT(
      verdict(on_a_gpu()),
      ElementsAre("The fastest way to decode clip on this machine is mjpegcl (GPU Huffman), with "
                  "the frames left in device memory: 100,000 frames a second, which is 20.0 times "
                  "as fast as nvJPEG hardware.",
                  "What limits it is the upload.", HasSubstr("5.0 times as fast as libjpeg-turbo"),
                  HasSubstr("pays from about 1,100 frames on")));
}

TEST(Verdict, SaysSoIfAPeerWinsAndTheGpuNeverPays) {
  Findings findings = on_a_gpu();
  findings.to_device.reset();
  findings.to_host.value().race.series.back().samples = {16'000};
  EXPECT_THAT(
      verdict(findings),
      ElementsAre(HasSubstr("is libjpeg-turbo, with the frames in host memory: 16,000 frames a "
                            "second, which is 2.0 times as fast as mjpegcl (GPU Huffman)"),
                  HasSubstr("does not pay at any length")));
}

TEST(Verdict, ClaimsNothingThatWasNotMeasured) {
  EXPECT_THAT(verdict({.to_host = outcome({{"mjpegcl device"}})}), testing::IsEmpty());
  EXPECT_THAT(verdict({.to_host = outcome({{"mjpegcl host", Side::ours, {50}}})}),
              ElementsAre(testing::EndsWith("50.0 frames a second."), "There is no GPU here."));
}

} // namespace
} // namespace mjpegcl::bench
