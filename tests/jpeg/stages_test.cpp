// The parser, the unstuffing and the host's Huffman decoder, each by itself.
#include "fallback/blend_rows.hpp"
#include "jpeg/host_huffman.hpp"
#include "jpeg/markers.hpp"
#include "jpeg/unstuff.hpp"
#include "support/coefficients.hpp"
#include "support/frames.hpp"

#include <gmock/gmock.h>

#define HWY_WANT_AVX3_DL
#include <hwy/targets.h>

namespace mjpegcl::test {
namespace {

TEST(Probe, TellsWhatTheHeadersSay) {
  std::mt19937 random{30};
  for (int round = 0; round < 100; ++round) {
    Recipe recipe = random_recipe(random, 50);
    recipe.limited_range = recipe.color_space != ColorSpace::rgb && round % 2 == 0;
    const Buffer jpeg = encode(recipe);
    const FrameInfo info = probe(Bytes{jpeg}.first(scan_position(jpeg)));
    EXPECT_EQ(std::pair(info.width, info.height), std::pair(recipe.width, recipe.height));
    EXPECT_EQ(info.color_space, recipe.color_space);
    EXPECT_TRUE(info.component_count == 1 || info.sampling == recipe.sampling);
    EXPECT_EQ(info.restart_interval, recipe.restart_interval);
    EXPECT_EQ(info.range == Range::limited, recipe.limited_range);
    EXPECT_EQ(info.libjpeg_reason, "");
  }
  EXPECT_EQ(probe(encode({.quality = 5})).process, "extended");
  EXPECT_EQ(probe(encode({.progressive = true})).libjpeg_reason, "progressive coding");
}

TEST(Probe, RefusesEveryCutInsideTheHeaders) {
  const Buffer jpeg = encode({});
  for (std::size_t size = 0; size < scan_position(jpeg); ++size) {
    EXPECT_THROW(probe(erased(jpeg, size, SIZE_MAX)), Error) << size;
  }
}

/// Mostly FF and 00, so that pairs of them fall on every boundary.
Buffer dense_bytes(std::mt19937& random) {
  Buffer bytes(random() % 3000);
  const unsigned rarity = 2 + random() % 60;
  for (std::uint8_t& byte : bytes) byte = random() % rarity == 0 ? 0xFF : random() % 3;
  return bytes;
}

Buffer stuffed(const Buffer& data) {
  Buffer bytes;
  for (const std::uint8_t byte : data) {
    bytes.push_back(byte);
    if (byte == 0xFF) bytes.push_back(0);
  }
  return bytes;
}

/// Runs its test with each instruction set that the CPU has.
class AnyCpu : public testing::TestWithParam<std::int64_t> {
protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};
INSTANTIATE_TEST_SUITE_P(Targets, AnyCpu, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& test) { return std::string{hwy::TargetName(test.param)}; });

TEST_P(AnyCpu, FindMarkerPassesOverStuffingAndFill) {
  std::mt19937 random{31};
  for (int round = 0; round < 300; ++round) {
    const Buffer data = stuffed(dense_bytes(random));
    EXPECT_EQ(jpeg::find_marker(data, 0), data.size());
    const Buffer marked = inserted(data, 0, inserted(data, data.size(), {0xFF, 0xFF, 0xD9}));
    EXPECT_EQ(jpeg::find_marker(marked, 0), data.size() + 1);
  }
}

TEST_P(AnyCpu, BlendRowsRoundsAndClampsEachWeightedSum) {
  // Lanczos has negative weights, so sums of black and white leave the range of a byte.
  const picture::Taps taps{{.source_length = 9, .length = 7, .filter = Filter::lanczos}};
  constexpr std::size_t width = 45; // Whole vectors of any size, and some bytes more.
  std::mt19937 random{33};
  Buffer source(9 * width);
  for (std::uint8_t& sample : source) sample = random() % 2 * UINT8_MAX;
  for (int y = 0; y < 7; ++y) {
    Buffer row(width);
    fallback::blend_rows({source.data(), width}, taps, y, row);
    for (std::size_t x = 0; x < width; ++x) {
      int sum = layout::WEIGHT_HALF;
      int source_y = taps.first(y);
      for (const int weight : taps.weights(y)) sum += weight * source[source_y++ * width + x];
      EXPECT_EQ(row[x], std::clamp(sum >> layout::WEIGHT_BITS, 0, UINT8_MAX));
    }
  }
}

TEST_P(AnyCpu, CopyDataDropsStuffingAndStopsAtAMarker) {
  std::mt19937 random{32};
  for (int round = 0; round < 1000; ++round) {
    const Buffer data = dense_bytes(random);
    const Buffer tail = round % 3 == 0 ? Buffer{} : inserted(Buffer(random() % 99, 1), 0, {0xFF});
    const Buffer scan = inserted(tail, 0, stuffed(data));
    Buffer out(scan.size() + 200 + jpeg::cache_line);
    jpeg::CopyState cursor{scan.data(), scan.data() + scan.size(), out.data(), out.data()};
    while (!jpeg::copy_data(cursor)) cursor.full = cursor.out + 1 + random() % 200;
    EXPECT_EQ(Buffer(out.data(), cursor.out), data);
    EXPECT_EQ(cursor.end - cursor.in, tail.size());
  }
}

TEST_P(AnyCpu, StreamCopiesAnySizeAtAnyAlignment) {
  std::mt19937 random{34};
  for (int round = 0; round < 300; ++round) {
    const Buffer data = inserted(dense_bytes(random), 0, {9});
    const std::size_t offset = random() % 70;
    Buffer out(offset + data.size() + 70, 7);
    jpeg::stream(data.data(), &out[offset], data.size());
    jpeg::finish_streaming();
    EXPECT_EQ(out, inserted(Buffer(offset + 70, 7), offset, data));
  }
}

TEST_P(AnyCpu, UnstuffGivesTheKernelsTheSameBytesInSwappedWords) {
  const Buffer jpeg =
      encode({.width = 200, .quality = 100, .restart_interval = 9, .content = Content::noise});
  const jpeg::Header header = jpeg::parse_header(jpeg, {});
  std::vector<layout::Interval> intervals(header.interval_count());
  Buffer bytes(unstuffed_capacity(header));
  Buffer words(bytes.size());
  ASSERT_EQ(unstuff(header, jpeg::ScanFor::host, bytes.data(), intervals.data()).damage,
            jpeg::Damage::none);
  ASSERT_EQ(unstuff(header, jpeg::ScanFor::kernels, words.data(), intervals.data()).damage,
            jpeg::Damage::none);
  for (std::size_t at = 0; at < intervals.back().end; ++at) {
    ASSERT_EQ(words[at ^ layout::SWAPPED], bytes[at]);
  }
  const Buffer first = stuffed(erased(bytes, intervals[0].end, SIZE_MAX));
  EXPECT_TRUE(std::ranges::equal(first, header.scan.first(jpeg::find_marker(header.scan, 0))));
}

Block unpack(const layout::BlockEntry& entry, const std::vector<std::uint16_t>& tokens) {
  Block block{entry.dc};
  for (std::size_t zigzag = 0, at = entry.offset; zigzag < 63 && tokens.at(at) != layout::END_TOKEN;
       ++at) {
    zigzag += 1 + (tokens[at] >> layout::TOKEN_RUN_SHIFT);
    block.at(zigzag) = tokens[at] % (1 << layout::TOKEN_RUN_SHIFT) - layout::TOKEN_BIAS;
  }
  return block;
}

TEST(HostHuffman, FindsLibjpegsCoefficients) {
  std::mt19937 random{33};
  jpeg::HostHuffman huffman;
  for (int round = 0; round < 120; ++round) {
    const Buffer jpeg = encode(random_recipe(random, 500));
    const jpeg::Header header = jpeg::parse_header(jpeg, {});
    std::vector<layout::BlockEntry> entries(header.block_count());
    std::vector<std::uint16_t> tokens(token_capacity(header));
    ASSERT_EQ(huffman.unstuff(header), jpeg::Damage::none);
    ASSERT_EQ(huffman.unpack(header, entries.data(), tokens.data()), jpeg::Damage::none);
    const std::vector<Block> expected = libjpeg_blocks(jpeg);
    ASSERT_EQ(entries.size(), expected.size());
    for (std::size_t block = 0; block < entries.size(); ++block) {
      ASSERT_TRUE(unpack(entries[block], tokens) == expected[block]) << round << ", " << block;
    }
  }
}

} // namespace
} // namespace mjpegcl::test
