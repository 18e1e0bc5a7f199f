#include "support/frames.hpp"

#include <mjpegcl/opencl.hpp>
#include <mjpegcl/reference.hpp>

#include <algorithm>

namespace mjpegcl::test {

Buffer plane_bytes(const Frame& frame, std::size_t plane) {
  const Frame on_host = opencl::download(frame);
  Buffer bytes;
  for (int y = 0; y < on_host.planes.at(plane).height; ++y) {
    const Bytes row = on_host.planes[plane].row(y);
    bytes.insert(bytes.end(), row.begin(), row.end());
  }
  return bytes;
}

testing::AssertionResult same_pixels(const Frame& actual, const Frame& expected) {
  if (actual.plane_count == 0 || actual.plane_count != expected.plane_count ||
      actual.width != expected.width || actual.height != expected.height) {
    return testing::AssertionFailure()
           << actual.plane_count << " planes of " << actual.width << "x" << actual.height << " ("
           << actual.reason << "), not " << expected.plane_count << " of " << expected.width << "x"
           << expected.height << " (" << expected.reason << ")";
  }
  for (std::size_t plane = 0; plane < actual.plane_count; ++plane) {
    const Buffer ours = plane_bytes(actual, plane);
    const Buffer theirs = plane_bytes(expected, plane);
    if (ours == theirs) continue;
    const std::size_t at = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
    const std::size_t row_bytes = actual.planes[plane].row_bytes;
    return testing::AssertionFailure()
           << actual.width << "x" << actual.height << " differs in plane " << plane << ", row "
           << at / row_bytes << ", byte " << at % row_bytes;
  }
  return testing::AssertionSuccess();
}

Frame reference_frame(const Packet& packet, const Options& options) {
  return ReferenceDecoder{options}.decode(packet);
}

void expect_exact(std::span<const Packet> packets, const Options& options) {
  std::size_t count = 0;
  Decoder{options}.decode(packets, [&](const Frame& frame) {
    SCOPED_TRACE("frame " + std::to_string(frame.index));
    const Frame expected = reference_frame(packets[frame.index], options);
    for (std::size_t number = 0; number < expected.output_count(); ++number) {
      const Frame& output = frame.output(number);
      EXPECT_EQ(name(output.status), "clean") << output.reason;
      EXPECT_EQ(name(output.route), name(options.route)) << output.reason;
      EXPECT_TRUE(same_pixels(output, expected.output(number))) << "output " << number;
    }
    ++count;
  });
  EXPECT_EQ(count, packets.size());
}

void expect_exact(std::span<const Recipe> recipes, const Options& options) {
  std::vector<Packet> packets(recipes.size());
  std::ranges::transform(recipes, packets.begin(), packet_of);
  expect_exact(packets, options);
}

Packet two_fields(Recipe recipe, FieldOrder order) {
  const Buffer first = encode(recipe);
  ++recipe.seed;
  Packet packet = Packet::from(inserted(encode(recipe), 0, inserted(first, first.size(), {0, 0})));
  packet.field_order = order;
  return packet;
}

Recipe random_recipe(std::mt19937& random, int max_side) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto side = [&] { return 1 + below(below(4) == 0 ? std::min(max_side, 18) : max_side); };
  Recipe recipe{.width = side(),
                .height = side(),
                .color_space = below(3) > 0 ? ColorSpace::ycbcr : static_cast<ColorSpace>(below(3)),
                .quality = below(8) == 0 ? 100 : 1 + below(100),
                .tables = static_cast<Tables>(below(5)),
                .restart_interval = below(2) == 0 ? 0 : 1 + below(12),
                .content = below(2) == 0 ? Content::photo : static_cast<Content>(below(6)),
                .seed = static_cast<unsigned>(random())};

  // Each factor divides the largest, and an MCU has at most ten blocks.
  const bool unusual = below(2) == 0;
  for (int blocks = 11; blocks > 10;) {
    const SamplingFactors most{1 + below(unusual ? 4 : 2), 1 + below(unusual ? 4 : 2)};
    const auto divisor = [&](int of) {
      const int candidate = 1 + below(of);
      return unusual && of % candidate == 0 ? candidate : 1;
    };
    for (SamplingFactors& factors : recipe.sampling) {
      factors = {divisor(most.horizontal), divisor(most.vertical)};
    }
    recipe.sampling.at(unusual ? below(3) : 0) = most;
    blocks = 0;
    for (const auto& [across, down] : recipe.sampling) blocks += across * down;
  }
  return recipe;
}

std::size_t marker_position(const Buffer& jpeg, std::uint8_t code) {
  const Buffer marker{0xFF, code};
  const auto found = std::search(jpeg.begin(), jpeg.end(), marker.begin(), marker.end());
  if (found == jpeg.end()) throw std::logic_error{"the JPEG has no such marker"};
  return found - jpeg.begin();
}

std::size_t scan_position(const Buffer& jpeg) {
  const std::size_t header = marker_position(jpeg, 0xDA);
  return header + 2 + jpeg.at(header + 3);
}

Buffer inserted(Buffer jpeg, std::size_t at, const Buffer& bytes) {
  jpeg.insert(jpeg.begin() + static_cast<std::ptrdiff_t>(at), bytes.begin(), bytes.end());
  return jpeg;
}

Buffer with_segment(const Buffer& jpeg, std::uint8_t code, std::string_view body) {
  const Buffer head{0xFF, code, 0, static_cast<std::uint8_t>(body.size() + 2)};
  return inserted(inserted(jpeg, 2, {body.begin(), body.end()}), 2, head);
}

Buffer with_exif(const Buffer& jpeg, Orientation orientation, bool big_endian) {
  std::string body{big_endian ? "Exif\0\0MM" : "Exif\0\0II", 8};
  const auto add = [&](std::initializer_list<std::pair<int, int>> values_and_sizes) {
    for (const auto& [value, size] : values_and_sizes) {
      for (int at = 0; at < size; ++at) {
        body += static_cast<char>(value >> 8 * (big_endian ? size - 1 - at : at));
      }
    }
  };
  add({{42, 2}, {8, 4}, {2, 2}});             // The TIFF header, and two entries.
  add({{0x0100, 2}, {4, 2}, {1, 4}, {7, 4}}); // A width, which is to be passed over.
  add({{0x0112, 2}, {3, 2}, {1, 4}, {static_cast<int>(orientation), 2}, {0, 2}});
  add({{0, 4}}); // No directory follows.
  return with_segment(jpeg, 0xE1, body);
}

Buffer erased(Buffer jpeg, std::size_t at, std::size_t count) {
  const auto first = jpeg.begin() + static_cast<std::ptrdiff_t>(at);
  jpeg.erase(first, first + static_cast<std::ptrdiff_t>(std::min(count, jpeg.size() - at)));
  return jpeg;
}

} // namespace mjpegcl::test
