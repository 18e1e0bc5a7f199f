// Outputs against Pillow itself, which pillow_oracle.py runs.
#include "picture/format.hpp"
#include "support/outputs.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

namespace mjpegcl::test {
namespace {

namespace fs = std::filesystem;

/// Collects cases, and has Pillow work them all out in one run.
class Oracle {
public:
  Oracle() { fs::create_directories(folder_); }
  Oracle(const Oracle&) = delete;
  ~Oracle() { fs::remove_all(folder_); }

  /// `file` is a JPEG or a PNM. Its channels are the output's from `first_channel` on. Returns the
  /// number of the case.
  std::size_t add(Bytes file, const char* mode, Orientation orientation, const Output& output,
                  std::size_t first_channel = 0) {
    const std::string source = std::to_string(count_) + ".in";
    std::ofstream{folder_ / source} << std::string{file.begin(), file.end()};
    const Rect crop = output.crop.value_or(Rect{});
    std::ofstream{folder_ / "cases", std::ios::app} << fmt::format(
        R"({{"source": "{}", "mode": "{}", "orientation": {}, "upright": {}, "crop": {}, )"
        R"("size": [{}, {}], "fit": "{}", "filter": "{}", "pad_color": [{}], "mirror": {}, )"
        R"("sample_type": "{}", "mean": [{}], "deviation": [{}]}})"
        "\n",
        source, mode, static_cast<int>(orientation), output.upright,
        output.crop ? fmt::format("[{}, {}, {}, {}]", crop.x, crop.y, crop.width, crop.height)
                    : "null",
        output.size.width, output.size.height, name(output.fit), name(output.filter),
        fmt::join(output.pad_color, ", "), output.mirror, name(output.sample_type),
        fmt::join(std::span{output.mean}.subspan(first_channel), ", "),
        fmt::join(std::span{output.deviation}.subspan(first_channel), ", "));
    return count_++;
  }

  /// The system's own Python is the one that its package of Pillow is for.
  [[nodiscard]] testing::AssertionResult run() const {
    // NOLINTBEGIN(bugprone-command-processor): the commands are the test's own.
    for (const char* python : {"/usr/bin/python3", "python3"}) {
      if (std::system(fmt::format("{} -c 'import PIL' 2>/dev/null", python).c_str()) != 0) continue;
      const auto command = fmt::format("{} '{}' '{}'", python, PILLOW_ORACLE, folder_.string());
      return testing::AssertionResult{std::system(command.c_str()) == 0} << command;
    }
    // NOLINTEND(bugprone-command-processor)
    return testing::AssertionFailure() << "this test needs Pillow: install python3-pil";
  }

  [[nodiscard]] Buffer result(std::size_t number) const {
    std::ifstream file{folder_ / (std::to_string(number) + ".out")};
    return {std::istreambuf_iterator{file}, {}};
  }

private:
  fs::path folder_ = fs::temp_directory_path() / ("mjpegcl-pillow-" + std::to_string(getpid()));
  std::size_t count_ = 0;
};

Buffer as_pnm(const Frame& frame, std::size_t plane) {
  const std::string header =
      fmt::format("P{} {} {} 255\n", frame.format == PixelFormat::rgb24 ? 6 : 5,
                  frame.planes[plane].width, frame.planes[plane].height);
  return inserted(plane_bytes(frame, plane), 0, {header.begin(), header.end()});
}

/// The samples of R, G and B, or of Y, Cb and Cr, one channel after another.
Buffer by_channel(const Frame& frame) {
  const std::size_t size = picture::sample_bytes(frame.sample_type);
  Buffer samples;
  for (std::size_t plane = 0; plane < frame.plane_count; ++plane) {
    const Buffer bytes = plane_bytes(frame, plane);
    const int channels = picture::channel_count(frame.format, plane);
    for (int channel = 0; channel < std::min(channels, 3); ++channel) {
      const int place = picture::has_blue_first(frame.format) ? 2 - channel : channel;
      for (std::size_t at = place * size; at < bytes.size(); at += channels * size) {
        samples.insert(samples.end(), &bytes[at], &bytes[at] + size);
      }
    }
  }
  return samples;
}

/// Asks for a YUV output plane by plane, from libjpeg-turbo's planes of the whole picture.
std::vector<std::size_t> ask_for_planes(Oracle& oracle, const Packet& packet) {
  const Output& output = packet.outputs.front();
  const FrameInfo info = probe_packet(packet);
  const Frame whole = reference_frame(
      {.data = packet.data},
      {.format = output.format == PixelFormat::nv12 ? PixelFormat::yuv420p : output.format,
       .scale = output.scale,
       .output_range = output.range});
  const Size size = output_size(info, output);
  std::vector<std::size_t> cases;
  for (std::size_t plane = 0; plane < whole.plane_count; ++plane) {
    auto [across, down] = whole.planes[plane].subsampling;
    if (output.upright && info.orientation >= Orientation::transpose) std::swap(across, down);
    Output part = output;
    part.size = {(size.width + across - 1) / across, (size.height + down - 1) / down};
    if (const auto crop = output.crop) {
      part.crop = {crop->x / across, crop->y / down, (crop->width + across - 1) / across,
                   (crop->height + down - 1) / down};
    }
    cases.push_back(oracle.add(as_pnm(whole, plane), "L", info.orientation, part, plane));
  }
  return cases;
}

/// Returns the cases whose results make up the packet's output.
std::vector<std::size_t> ask(Oracle& oracle, const Packet& packet) {
  const Output& output = packet.outputs.front();
  const Orientation orientation = probe_packet(packet).orientation;
  const bool is_rgb = picture::is_rgb(output.format);
  if (!is_rgb && output.format != PixelFormat::gray) return ask_for_planes(oracle, packet);
  if (is_rgb && output.scale == 1) return {oracle.add(packet.data, "RGB", orientation, output)};
  const Frame whole = reference_frame(
      {.data = packet.data},
      {.format = is_rgb ? PixelFormat::rgb24 : PixelFormat::gray, .scale = output.scale});
  return {oracle.add(as_pnm(whole, 0), is_rgb ? "RGB" : "L", orientation, output)};
}

/// Each packet has one output. On every route it must have Pillow's bytes.
void expect_pillows_bytes(const std::vector<Packet>& packets) {
  Oracle oracle;
  std::vector<std::vector<std::size_t>> cases(packets.size());
  std::ranges::transform(packets, cases.begin(),
                         [&](const Packet& packet) { return ask(oracle, packet); });
  ASSERT_TRUE(oracle.run());

  for (const Route route : {Route::libjpeg, Route::host, Route::device}) {
    std::size_t compared = 0;
    Decoder{{.route = route}}.decode(packets, [&](const Frame& frame) {
      const Packet& packet = packets[frame.index];
      SCOPED_TRACE(fmt::format("frame {} on the {} route, as {}", frame.index, name(route),
                               name(frame.format)));
      ASSERT_EQ(frame.status, Status::clean) << frame.reason;
      EXPECT_EQ(frame.route, probe(packet.data).libjpeg_reason.empty() ? route : Route::libjpeg);
      EXPECT_EQ((Size{frame.width, frame.height}),
                output_size(probe_packet(packet), packet.outputs[0]));
      Buffer expected;
      for (const std::size_t number : cases[frame.index]) {
        const Buffer part = oracle.result(number);
        if (part.empty()) return;
        expected.insert(expected.end(), part.begin(), part.end());
      }
      EXPECT_TRUE(by_channel(frame) == expected);
      ++compared;
    });
    EXPECT_GE(compared, packets.size() * 9 / 10);
  }
}

TEST(Pillow, RandomSizesCropsFiltersAndOrientations) {
  std::mt19937 random{50};
  std::vector<Packet> packets;
  for (int count = 0; count < 500; ++count) {
    const auto orientation = static_cast<Orientation>(1 + random() % 8);
    Packet& packet = packets.emplace_back(
        Packet::from(with_exif(encode(random_recipe(random, 130)), orientation, count % 2 == 0)));
    Output& output = packet.outputs.emplace_back(random_output(random, probe_packet(packet), 110));
    // Pillow has neither subsampled planes to fit nor a limited range. output_list_test.cpp tests
    // those.
    if (output.format == PixelFormat::gray) {
      output.range.reset();
    } else if (!picture::is_rgb(output.format)) {
      output.fit = Fit::stretch;
    }
  }
  expect_pillows_bytes(packets);
}

TEST(Pillow, FullHdToTheUsualSizes) {
  const Packet full_hd = packet_of({.width = 1920, .height = 1080});
  std::vector<Packet> packets;
  for (const Filter filter : {Filter::bilinear, Filter::bicubic, Filter::box, Filter::lanczos}) {
    for (const Size size : {Size{224, 224}, Size{640, 360}}) {
      packets.emplace_back(full_hd).outputs = {{.size = size, .filter = filter}};
    }
  }
  expect_pillows_bytes(packets);
}

TEST(Pillow, CmykAndYcck) {
  std::mt19937 random{51};
  std::vector<Packet> packets;
  for (int count = 0; count < 24; ++count) {
    Packet& packet = packets.emplace_back(
        packet_of({.width = 50 + count,
                   .sampling = {{{1 + count % 3 / 2, 1 + count % 3 / 2}, {1, 1}, {1, 1}}},
                   .progressive = count % 5 == 0,
                   .inks = count % 2 == 0 ? Inks::cmyk : Inks::ycck,
                   .content = count % 4 < 2 ? Content::noise : Content::photo}));
    EXPECT_EQ(probe(packet.data).libjpeg_reason, "CMYK");
    const std::array formats{PixelFormat::rgb24, PixelFormat::bgra, PixelFormat::rgb_planar};
    packet.outputs = {{.format = formats.at(random() % 3), .size = {count % 3 * 20, 0}}};
    if (count % 4 == 1) packet.outputs[0].crop = {7, 3, 30, 30};
  }
  expect_pillows_bytes(packets);
}

} // namespace
} // namespace mjpegcl::test
