// The decoder against libjpeg-turbo called directly. The other tests compare with ReferenceDecoder,
// which shares the library's parser, and so would agree with it on a wrong refusal.
#include "support/frames.hpp"
#include "support/plain_libjpeg.hpp"

#include <gmock/gmock.h>

namespace mjpegcl::test {
namespace {

class Oracle : public RouteTest {};
INSTANTIATE_TEST_SUITE_P(Routes, Oracle, all_routes, route_name);

Recipe any_process(std::mt19937& random) {
  Recipe recipe = random_recipe(random, 90);
  const auto process = random() % 6;
  recipe.progressive = process == 0;
  recipe.arithmetic = process == 1;
  recipe.scan_for_each_component = process == 2;
  if (recipe.progressive || recipe.arithmetic) recipe.tables = Tables::standard;
  return recipe;
}

TEST_P(Oracle, EveryValidJpegIsCleanAndHasItsPixels) {
  std::mt19937 random{61};
  for (const int scale : {1, 2}) {
    Decoder decoder{on_route({.scale = scale})};
    for (int round = 0; round < 150; ++round) {
      const Buffer jpeg = encode(any_process(random));
      const Frame frame = decoder.decode(jpeg);
      ASSERT_EQ(name(frame.status), "clean") << round << ": " << frame.reason;
      ASSERT_TRUE(plane_bytes(frame, 0) == plain_libjpeg_pixels(jpeg, scale)) << round;
    }
  }
}

TEST_P(Oracle, OddHeadersAreRefusedOnlyIfItRefusesThemToo) {
  std::mt19937 random{62};
  Decoder decoder{on_route({.limits = {.max_width = 600, .max_height = 600}})};
  int decoded = 0;
  for (int round = 0; round < 1500; ++round) {
    Buffer jpeg = encode(any_process(random));
    jpeg[random() % scan_position(jpeg)] = random() % 2 == 0 ? random() % 5 : random();
    const Frame frame = decoder.decode(jpeg);
    if (frame.error == ErrorCode::limit_exceeded) continue;
    const std::optional<Buffer> expected = plain_libjpeg_pixels(jpeg, 1);
    if (!expected) continue; // The decoder accepts a few more, such as stray bytes at the start.
    ASSERT_NE(name(frame.status), "failed") << round << ": " << frame.reason;
    ASSERT_TRUE(plane_bytes(frame, 0) == expected) << round;
    ++decoded;
  }
  EXPECT_GT(decoded, 500);
}

TEST_P(Oracle, ASequentialFrameWithSeveralScansIsDamagedIfItLacksOne) {
  const Buffer jpeg = encode({.scan_for_each_component = true});
  Decoder decoder{on_route()};
  const Frame whole = decoder.decode(jpeg);
  EXPECT_EQ(name(whole.status), "clean");
  EXPECT_EQ(name(whole.route), "libjpeg");

  constexpr std::array<std::uint8_t, 2> sos{0xFF, 0xDA};
  const Buffer cut(jpeg.begin(), std::find_end(jpeg.begin(), jpeg.end(), sos.begin(), sos.end()));
  const Frame frame = decoder.decode(cut);
  EXPECT_EQ(name(frame.status), "damaged");
  EXPECT_THAT(frame.reason, testing::HasSubstr("ends early"));
  EXPECT_TRUE(plane_bytes(frame, 0) == plain_libjpeg_pixels(cut, 1));
}

} // namespace
} // namespace mjpegcl::test
