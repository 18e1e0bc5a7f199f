// The whole decoder against libjpeg-turbo. Each test asserts the route, so none passes by falling
// back.
#include "support/outputs.hpp"

namespace mjpegcl::test {
namespace {

std::vector<Recipe> random_recipes(unsigned seed, std::size_t count, int max_side) {
  std::mt19937 random{seed};
  std::vector<Recipe> recipes;
  while (recipes.size() < count) recipes.push_back(random_recipe(random, max_side));
  return recipes;
}

class Exactness : public RouteTest {};
INSTANTIATE_TEST_SUITE_P(Routes, Exactness, all_routes, route_name);

TEST_P(Exactness, RandomFramesInMixedBatches) {
  expect_exact(random_recipes(1, 600, 200), on_route());
}

TEST_P(Exactness, RandomLargerFramesInDeviceMemory) {
  expect_exact(random_recipes(2, 30, 1100), on_route({.memory = Memory::device}));
}

TEST_P(Exactness, RandomFramesOneAtATime) {
  expect_exact(random_recipes(3, 60, 300), on_route({.max_frames_in_flight = 1}));
}

/// A batch of one usual sampling gets output kernels that are compiled for it.
std::vector<Recipe> with_sampling(std::vector<Recipe> recipes, SamplingFactors luma) {
  for (Recipe& recipe : recipes) {
    recipe.width += 4; // Chroma that is narrower is not smoothed.
    recipe.color_space = ColorSpace::ycbcr;
    recipe.sampling = {{luma, {1, 1}, {1, 1}}};
  }
  return recipes;
}

TEST_P(Exactness, BatchesOfOneUsualSampling) {
  for (const SamplingFactors luma : {SamplingFactors{1, 1}, {2, 1}, {1, 2}, {2, 2}}) {
    expect_exact(with_sampling(random_recipes(12, 100, 260), luma), on_route());
  }
  const std::vector<Recipe> recipes = with_sampling(random_recipes(13, 60, 200), {2, 1});
  expect_exact(recipes, on_route({.format = PixelFormat::bgra}));
  expect_exact(recipes, on_route({.format = PixelFormat::nv12}));
}

TEST_P(Exactness, EveryPixelFormat) {
  for (const PixelFormat format :
       {PixelFormat::bgr24, PixelFormat::rgba, PixelFormat::bgra, PixelFormat::gray,
        PixelFormat::yuv, PixelFormat::nv12, PixelFormat::yuv420p}) {
    SCOPED_TRACE(name(format));
    expect_exact(random_recipes(4, 150, 90), on_route({.format = format}));
  }
}

TEST_P(Exactness, EveryScale) {
  for (const PixelFormat format : {PixelFormat::rgb24, PixelFormat::yuv, PixelFormat::nv12}) {
    for (const int scale : {2, 4, 8}) {
      SCOPED_TRACE(std::string{name(format)} + " at 1/" + std::to_string(scale));
      expect_exact(random_recipes(5, 150, 150), on_route({.format = format, .scale = scale}));
    }
  }
}

TEST_P(Exactness, EverySmallSizeOfTheCommonSamplings) {
  std::vector<Recipe> recipes;
  for (const SamplingFactors luma : {SamplingFactors{1, 1}, {2, 1}, {1, 2}, {2, 2}}) {
    for (int width = 1; width <= 35; ++width) {
      for (const int height : {1, 2, 3, 16, 17}) {
        recipes.push_back({.width = width,
                           .height = height,
                           .sampling = {{luma, {1, 1}, {1, 1}}},
                           .content = Content::noise});
      }
    }
  }
  expect_exact(recipes, on_route());
}

/// Where a walk over the codes does not fall into step by itself.
TEST_P(Exactness, ContentThatIsHardToWalk) {
  std::vector<Recipe> recipes;
  for (const Content content :
       {Content::flat, Content::letterbox, Content::slide, Content::stripes, Content::noise}) {
    for (const Tables tables :
         {Tables::standard, Tables::optimized, Tables::shared, Tables::long_codes}) {
      for (const int restart_interval : {0, 1}) {
        recipes.push_back({.width = 800,
                           .height = 400,
                           .quality = content == Content::noise ? 100 : 80,
                           .tables = tables,
                           .restart_interval = restart_interval,
                           .content = content});
      }
    }
  }
  expect_exact(recipes, on_route());
}

TEST_P(Exactness, FullHdAndExtremeShapes) {
  expect_exact(
      std::vector<Recipe>{
          {.width = 1920, .height = 1080},
          {.width = 1920, .height = 1080, .sampling = {{{2, 2}, {1, 2}, {1, 2}}}, .seed = 2},
          {.width = 16384, .height = 9, .sampling = {{{3, 1}, {1, 1}, {1, 1}}}},
          {.width = 3, .height = 16384, .sampling = {{{1, 3}, {1, 1}, {1, 1}}}}},
      on_route());
}

/// Packets with up to four outputs each, of every kind. Some have two fields and hidden rows.
std::vector<Packet> with_random_outputs(const std::vector<Recipe>& recipes, unsigned seed,
                                        int max_side) {
  std::mt19937 random{seed};
  std::vector<Packet> packets;
  for (const Recipe& recipe : recipes) {
    const auto order = static_cast<FieldOrder>(random() % 8 == 0 ? 1 + random() % 2 : 0);
    Packet& packet = packets.emplace_back(
        order == FieldOrder::progressive ? packet_of(recipe) : two_fields(recipe, order));
    if (order != FieldOrder::progressive && recipe.height > 16) packet.hidden_rows = 10;
    packet.orientation = static_cast<Orientation>(1 + random() % 8);
    packet.matrix = static_cast<ColorMatrix>(random() % 2);
    for (auto count = random() % 5; count > 0; --count) {
      packet.outputs.push_back(random_output(random, probe_packet(packet), max_side));
    }
  }
  return packets;
}

/// pillow_test.cpp holds single outputs against Pillow. Here they share packets and batches.
TEST_P(Exactness, RandomListsOfOutputs) {
  expect_exact(with_random_outputs(random_recipes(16, 400, 120), 1, 100), on_route());
}

/// On a GPU one RGB output then comes straight from luma's IDCT, which keeps luma for the others.
TEST_P(Exactness, SeveralOutputsOfOneUsualSampling) {
  std::vector<Packet> packets;
  for (Recipe recipe : with_sampling(random_recipes(17, 40, 200), {2, 1})) {
    recipe.width += 40;
    recipe.height += 4;
    const Output corner{.crop = Rect{35, 1, 7, 3}};
    const Output gray{.format = PixelFormat::gray, .size = {.width = 30}};
    const std::array<std::vector<Output>, 4> lists{
        {{{}, {.size = {33, 20}}, gray},
         {corner, {.format = PixelFormat::nv12}},
         {gray, corner, {.size = {9, 50}}},
         {{.format = PixelFormat::gray, .scale = 2}, {.memory = Memory::device}}}};
    packets.emplace_back(packet_of(recipe)).outputs = lists.at(recipe.seed % lists.size());
  }
  expect_exact(packets, on_route());
}

TEST_P(Exactness, ExtremeResizes) {
  std::vector<Packet> packets{packet_of({.width = 16384, .height = 3}),
                              packet_of({.width = 3, .height = 16384}),
                              packet_of({.width = 1, .height = 1})};
  for (Packet& packet : packets) {
    packet.outputs = {{.size = {1, 1}, .filter = Filter::lanczos},
                      {.size = {2, 16384}},
                      {.size = {300, 2}, .filter = Filter::box}};
  }
  expect_exact(packets, on_route());
}

TEST_P(Exactness, AnyWorkGroupSize) {
  expect_exact(random_recipes(6, 40, 120), on_route({.tuning = {.work_group_size = 24}}));
}

/// Small enough for Oclgrind, which runs the tests of this suite.
class Tiny : public RouteTest {
protected:
  /// Oclgrind runs one kernel at a time.
  static Options on_route(Options options = {}) {
    options.tuning.batches_in_flight = 1;
    return RouteTest::on_route(options);
  }
};
INSTANTIATE_TEST_SUITE_P(Routes, Tiny, kernel_routes, route_name);

TEST_P(Tiny, RandomFrames) {
  expect_exact(random_recipes(7, 24, 40), on_route());
  expect_exact(random_recipes(8, 8, 40), on_route({.format = PixelFormat::nv12, .scale = 2}));
  expect_exact(random_recipes(9, 8, 40), on_route({.format = PixelFormat::yuv, .scale = 4}));
}

TEST_P(Tiny, UsualSamplings) {
  expect_exact(with_sampling(random_recipes(14, 6, 40), {1, 1}), on_route());
  expect_exact(with_sampling(random_recipes(15, 6, 40), {2, 2}), on_route());
}

TEST_P(Tiny, ContentThatIsHardToWalk) {
  expect_exact(
      std::vector<Recipe>{
          {.width = 320, .height = 64, .tables = Tables::optimized, .content = Content::flat},
          {.width = 96, .height = 64, .content = Content::letterbox},
          {.width = 96, .height = 32, .tables = Tables::shared, .content = Content::stripes},
          {.width = 32, .height = 24, .quality = 100, .content = Content::noise},
          {.width = 48, .height = 16, .tables = Tables::long_codes, .restart_interval = 1}},
      on_route());
}

TEST_P(Tiny, Crop) {
  expect_exact(std::vector<Recipe>{{.width = 70, .height = 30}},
               on_route({.crop = Rect{5, 9, 61, 7}}));
}

TEST_P(Tiny, Outputs) {
  expect_exact(with_random_outputs(random_recipes(18, 10, 24), 2, 16), on_route());
  Packet packet = packet_of({.width = 32, .height = 8});
  packet.outputs = {{}, {.size = {9, 5}}, {.format = PixelFormat::gray, .size = {5, 3}}};
  expect_exact(std::span{&packet, 1}, on_route());
}

TEST_P(Tiny, SeededCorruption) {
  std::mt19937 random{10};
  Decoder decoder{on_route()};
  for (int round = 0; round < 24; ++round) {
    Buffer jpeg = encode(random_recipe(random, 40));
    const std::size_t scan = scan_position(jpeg);
    for (int hit = 0; hit < 3; ++hit) jpeg[scan + random() % (jpeg.size() - scan)] = random() % 255;
    EXPECT_TRUE(same_pixels(decoder.decode(jpeg), reference_frame({.data = jpeg})));
  }
}

} // namespace
} // namespace mjpegcl::test
