// What libjpeg-turbo has no call for, against plain references written from the documentation.
#include "support/frames.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

namespace mjpegcl::test {
namespace {

class Pixels : public RouteTest {};
INSTANTIATE_TEST_SUITE_P(Routes, Pixels, all_routes, route_name);

/// The sample of a component that covers a pixel, or the nearest pixel of the picture.
double sample(const Frame& planes, std::size_t component, int x, int y) {
  const Plane& plane = planes.planes.at(component);
  return plane.row(
      std::min(y, planes.height - 1) /
      plane.subsampling.vertical)[std::min(x, planes.width - 1) / plane.subsampling.horizontal];
}

double plain_chroma(const Frame& planes, std::size_t plane, int x, int y) {
  const auto mean = [&](std::size_t component) {
    return (sample(planes, component, 2 * x, 2 * y) + sample(planes, component, 2 * x + 1, 2 * y) +
            sample(planes, component, 2 * x, 2 * y + 1) +
            sample(planes, component, 2 * x + 1, 2 * y + 1)) /
           4;
  };
  if (planes.color_space == ColorSpace::gray) return 128;
  if (planes.color_space == ColorSpace::ycbcr) return mean(plane);
  const double luma = 0.299 * mean(0) + 0.587 * mean(1) + 0.114 * mean(2);
  return 128 + (plane == 1 ? (mean(2) - luma) / 1.772 : (mean(0) - luma) / 1.402);
}

/// Rounding, and the error of 16-bit constants.
constexpr double half = 0.51;

TEST_P(Pixels, Chroma420IsTheMeanOverEachSquare) {
  std::mt19937 random{20};
  Decoder planar{on_route({.format = PixelFormat::yuv420p})};
  Decoder interleaved{on_route({.format = PixelFormat::nv12})};
  for (int round = 0; round < 80; ++round) {
    const Packet packet = packet_of(random_recipe(random, 60));
    const Frame source = reference_frame(packet, {.format = PixelFormat::yuv});
    const Frame frame = planar.decode(packet.data);
    const Frame nv12 = interleaved.decode(packet.data);
    ASSERT_EQ(frame.route, GetParam());
    const Buffer gray = plane_bytes(reference_frame(packet, {.format = PixelFormat::gray}), 0);
    EXPECT_EQ(plane_bytes(frame, 0), gray);
    EXPECT_EQ(plane_bytes(nv12, 0), gray);
    for (std::size_t plane = 1; plane <= 2; ++plane) {
      ASSERT_EQ(frame.planes[plane].width, (frame.width + 1) / 2);
      ASSERT_EQ(frame.planes[plane].height, (frame.height + 1) / 2);
      for (int y = 0; y < frame.planes[plane].height; ++y) {
        for (int x = 0; x < frame.planes[plane].width; ++x) {
          const int value = frame.planes[plane].row(y)[x];
          ASSERT_NEAR(value, plain_chroma(source, plane, x, y), half) << "round " << round;
          ASSERT_EQ(nv12.planes[1].row(y)[2 * x + plane - 1], value);
        }
      }
    }
  }
}

constexpr Recipe limited{.sampling = {}, .limited_range = true, .content = Content::noise};

TEST_P(Pixels, LimitedRangeIsExpandedInRgb) {
  const Packet packet = packet_of(limited);
  const Frame source = reference_frame(packet, {.format = PixelFormat::yuv});
  const Frame frame = Decoder{on_route({.format = PixelFormat::bgra})}.decode(packet.data);
  ASSERT_EQ(frame.route, GetParam());
  EXPECT_EQ(frame.range, Range::full);
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x) {
      const double luma = (sample(source, 0, x, y) - 16) * 255 / 219;
      const double blue = luma + 1.772 * (sample(source, 1, x, y) - 128) * 255 / 224;
      const double red = luma + 1.402 * (sample(source, 2, x, y) - 128) * 255 / 224;
      const std::array<double, 4> pixel{blue, (luma - 0.299 * red - 0.114 * blue) / 0.587, red,
                                        255};
      for (std::size_t channel = 0; channel < pixel.size(); ++channel) {
        ASSERT_NEAR(frame.planes[0].row(y)[4 * x + channel], std::clamp(pixel[channel], 0.0, 255.0),
                    half);
      }
    }
  }
}

TEST_P(Pixels, ABt709TagIsHonouredAndCanBeOverridden) {
  for (const bool is_limited : {false, true}) {
    Recipe recipe = limited;
    recipe.limited_range = is_limited;
    const Packet untagged = packet_of(recipe);
    Packet tagged = untagged;
    tagged.matrix = ColorMatrix::bt709;
    tagged.outputs = {{}, {.format = PixelFormat::yuv}};
    const Frame frame = Decoder{on_route()}.decode(std::span{&tagged, 1}).front();
    ASSERT_EQ(frame.route, GetParam());
    const Frame& planes = frame.output(1);
    EXPECT_EQ(planes.matrix, ColorMatrix::bt709);
    EXPECT_TRUE(same_pixels(planes, reference_frame(untagged, {.format = PixelFormat::yuv})));

    const double chroma_gain = is_limited ? 255.0 / 224 : 1;
    for (int y = 0; y < frame.height; ++y) {
      for (int x = 0; x < frame.width; ++x) {
        const double coded = sample(planes, 0, x, y);
        const double luma = is_limited ? (coded - 16) * 255 / 219 : coded;
        const double blue = luma + 1.8556 * (sample(planes, 1, x, y) - 128) * chroma_gain;
        const double red = luma + 1.5748 * (sample(planes, 2, x, y) - 128) * chroma_gain;
        const std::array pixel{red, (luma - 0.2126 * red - 0.0722 * blue) / 0.7152, blue};
        for (std::size_t channel = 0; channel < pixel.size(); ++channel) {
          ASSERT_NEAR(frame.planes[0].row(y)[3 * x + channel],
                      std::clamp(pixel[channel], 0.0, 255.0), half);
        }
      }
    }
    EXPECT_TRUE(same_pixels(Decoder{on_route({.matrix = ColorMatrix::bt709})}.decode(untagged.data),
                            frame));
    EXPECT_TRUE(same_pixels(
        Decoder{on_route({.matrix = ColorMatrix::bt601})}.decode(std::span{&tagged, 1}).front(),
        reference_frame(untagged)));
  }
}

TEST_P(Pixels, TheInputRangeCanBeOverridden) {
  Recipe untagged = limited;
  untagged.limited_range = false;
  EXPECT_TRUE(same_pixels(Decoder{on_route({.input_range = Range::full})}.decode(encode(limited)),
                          reference_frame(packet_of(untagged))));
  EXPECT_TRUE(
      same_pixels(Decoder{on_route({.input_range = Range::limited})}.decode(encode(untagged)),
                  reference_frame(packet_of(limited))));
}

TEST_P(Pixels, YuvKeepsItsRangeUnlessAskedToConvert) {
  const Packet packet = packet_of(limited);
  const Frame source =
      reference_frame(packet, {.format = PixelFormat::yuv, .input_range = Range::full});
  const Frame passed = Decoder{on_route({.format = PixelFormat::yuv})}.decode(packet.data);
  EXPECT_EQ(passed.range, Range::limited);
  EXPECT_TRUE(same_pixels(passed, source));

  for (const Range to : {Range::full, Range::limited}) {
    const Range from = to == Range::full ? Range::limited : Range::full;
    const Frame frame =
        Decoder{on_route({.format = PixelFormat::yuv, .input_range = from, .output_range = to})}
            .decode(packet.data);
    EXPECT_EQ(frame.range, to);
    for (std::size_t plane = 0; plane < 3; ++plane) {
      const double gain = (plane == 0 ? 219 : 224) / 255.0;
      const double offset = plane == 0 ? 16 : 128 * (1 - gain);
      const Buffer before = plane_bytes(source, plane);
      const Buffer after = plane_bytes(frame, plane);
      for (std::size_t at = 0; at < before.size(); ++at) {
        const double exact =
            to == Range::limited ? before[at] * gain + offset : (before[at] - offset) / gain;
        ASSERT_NEAR(after[at], std::clamp(exact, 0.0, 255.0), half);
      }
    }
  }
}

void expect_part_of(const Frame& part, const Frame& whole, int x, int y) {
  ASSERT_EQ(part.plane_count, whole.plane_count) << part.reason;
  for (std::size_t index = 0; index < part.plane_count; ++index) {
    const Plane& plane = part.planes[index];
    const std::size_t left = x / plane.subsampling.horizontal * plane.row_bytes / plane.width;
    for (int row = 0; row < plane.height; ++row) {
      const Bytes expected = whole.planes[index].row(y / plane.subsampling.vertical + row);
      ASSERT_TRUE(std::ranges::equal(plane.row(row), expected.subspan(left, plane.row_bytes)))
          << "plane " << index << ", row " << row;
    }
  }
}

TEST_P(Pixels, ACropIsThatRectangleOfTheWhole) {
  std::mt19937 random{21};
  constexpr std::array formats{PixelFormat::rgb24, PixelFormat::nv12, PixelFormat::yuv};
  for (int round = 0; round < 36; ++round) {
    const Options whole{.format = formats.at(round % 3), .scale = 1 << round / 3 % 4};
    const int step = whole.format == PixelFormat::rgb24 ? 1 : round % 3 == 1 ? 2 : 12;
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    const Rect crop{below(40) / step * step, below(30) / step * step, 1 + below(60), 1 + below(20)};
    Options cropped = on_route(whole);
    cropped.crop = crop;
    Decoder decoder{cropped};

    for (int frame = 0; frame < 8; ++frame) {
      SCOPED_TRACE("round " + std::to_string(round) + ", frame " + std::to_string(frame));
      Recipe recipe = random_recipe(random, 1);
      recipe.width = (crop.x + crop.width + below(2) * below(50)) * whole.scale;
      recipe.height = (crop.y + crop.height + below(2) * below(20)) * whole.scale;
      recipe.progressive = frame == 7;
      if (recipe.progressive) recipe.tables = Tables::optimized;
      const Packet packet =
          frame == 6 ? two_fields(recipe, FieldOrder::bottom_first) : packet_of(recipe);
      const Frame part = decoder.decode(std::span{&packet, 1}).front();
      EXPECT_EQ(part.route, recipe.progressive ? Route::libjpeg : GetParam());
      EXPECT_EQ(std::pair(part.width, part.height), std::pair(crop.width, crop.height));
      expect_part_of(part, reference_frame(packet, whole), crop.x, crop.y);
    }
  }
}

TEST_P(Pixels, AScaledCropOfChromaThatIsEnlargedAndUpsampled) {
  const Packet packet =
      packet_of({.width = 512, .height = 64, .sampling = {{{4, 2}, {1, 1}, {1, 1}}}});
  expect_part_of(Decoder{on_route({.scale = 2, .crop = Rect{0, 0, 200, 32}})}.decode(packet.data),
                 reference_frame(packet, {.scale = 2}), 0, 0);
}

TEST_P(Pixels, ACropDoesNotHideDamageOutsideIt) {
  Decoder decoder{on_route({.crop = Rect{0, 0, 8, 8}})};
  for (const bool arithmetic : {false, true}) {
    const Buffer jpeg = encode({.height = 200, .arithmetic = arithmetic});
    EXPECT_EQ(decoder.decode(jpeg).status, Status::clean);
    EXPECT_EQ(decoder.decode(erased(jpeg, jpeg.size() - 300, SIZE_MAX)).status, Status::damaged);
  }
}

TEST_P(Pixels, AFirstFieldNeedsNoEoi) {
  for (const bool progressive : {false, true}) {
    const Buffer field = encode({.progressive = progressive});
    Packet packet = Packet::from(inserted(field, 0, erased(field, field.size() - 2, 2)));
    packet.field_order = FieldOrder::top_first;
    const Frame frame = Decoder{on_route()}.decode(std::span{&packet, 1}).front();
    EXPECT_EQ(frame.status, Status::clean) << frame.reason;
  }
}

TEST_P(Pixels, ACropThatCannotBeMetFailsTheFrame) {
  const Buffer jpeg = encode({});
  EXPECT_THAT(Decoder{on_route({.crop = Rect{60, 0, 5, 5}})}.decode(jpeg).reason,
              testing::HasSubstr("leaves the picture of 64x48"));
  EXPECT_THAT(Decoder{on_route({.format = PixelFormat::nv12, .crop = Rect{1, 0, 4, 4}})}
                  .decode(jpeg)
                  .reason,
              testing::HasSubstr("multiples of 2,2"));
}

TEST_P(Pixels, TwoFieldsAreWoven) {
  Recipe recipe{.width = 50, .height = 21, .sampling = {{{2, 2}, {1, 1}, {1, 1}}}};
  for (const PixelFormat format : {PixelFormat::rgb24, PixelFormat::yuv, PixelFormat::nv12}) {
    Decoder decoder{on_route({.format = format})};
    Recipe second = recipe;
    ++second.seed;
    const std::array fields{reference_frame(packet_of(recipe), {.format = format}),
                            reference_frame(packet_of(second), {.format = format})};
    for (const FieldOrder order : {FieldOrder::top_first, FieldOrder::bottom_first}) {
      const Packet packet = two_fields(recipe, order);
      const Frame frame = decoder.decode(std::span{&packet, 1}).front();
      ASSERT_EQ(frame.height, 42);
      EXPECT_EQ(frame.route, GetParam());
      EXPECT_EQ(frame.status, Status::clean);
      for (std::size_t plane = 0; plane < frame.plane_count; ++plane) {
        for (int y = 0; y < frame.planes[plane].height; ++y) {
          const Frame& field = fields.at((y + (order == FieldOrder::top_first ? 0 : 1)) % 2);
          ASSERT_TRUE(
              std::ranges::equal(frame.planes[plane].row(y), field.planes[plane].row(y / 2)));
        }
      }
    }
  }
}

TEST_P(Pixels, ALoneFieldIsDoubledAndDamaged) {
  Packet packet = packet_of({});
  const Frame field = reference_frame(packet);
  packet.field_order = FieldOrder::top_first;
  const Frame frame = Decoder{on_route()}.decode(std::span{&packet, 1}).front();
  EXPECT_EQ(frame.status, Status::damaged);
  EXPECT_EQ(frame.reason, "the second field is missing");
  ASSERT_EQ(frame.height, 2 * field.height);
  for (int y = 0; y < frame.height; ++y) {
    ASSERT_TRUE(std::ranges::equal(frame.planes[0].row(y), field.planes[0].row(y / 2)));
  }
}

TEST_P(Pixels, HiddenRowsAreDropped) {
  Packet packet = two_fields({}, FieldOrder::top_first);
  const Frame whole = reference_frame(packet);
  packet.hidden_rows = 10;
  const Frame frame = Decoder{on_route()}.decode(std::span{&packet, 1}).front();
  EXPECT_EQ(frame.height, whole.height - 10);
  expect_part_of(frame, whole, 0, 10);
}

} // namespace
} // namespace mjpegcl::test
