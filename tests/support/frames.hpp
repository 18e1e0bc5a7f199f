// Comparing decoded frames, and damaging the JPEGs that they come from.
#pragma once

#include "support/encoder.hpp"

#include <mjpegcl/decoder.hpp>

#include <gtest/gtest.h>

#include <random>

namespace mjpegcl::test {

/// The picture bytes of one plane, row after row, wherever the frame is.
Buffer plane_bytes(const Frame& frame, std::size_t plane);

testing::AssertionResult same_pixels(const Frame& actual, const Frame& expected);

/// What libjpeg-turbo makes of a packet.
Frame reference_frame(const Packet& packet, const Options& options = {});

/// Decodes the packets together. Each output must be clean, on `options.route`, and have the bytes
/// of the libjpeg route.
void expect_exact(std::span<const Packet> packets, const Options& options);
void expect_exact(std::span<const Recipe> recipes, const Options& options);

inline Packet packet_of(const Recipe& recipe) {
  return Packet::from(encode(recipe));
}

/// A small frame in a large packet. A few hundred make a long job, at little cost.
inline Packet padded_packet() {
  Buffer bytes = encode({});
  bytes.resize(200'000);
  return Packet::from(std::move(bytes));
}

/// Two fields that differ, in one packet.
Packet two_fields(Recipe recipe, FieldOrder order);

/// Any frame that the kernel routes take, up to `max_side` pixels each way.
Recipe random_recipe(std::mt19937& random, int max_side);

/// Where the first marker with this code is, or where the scan's data begins.
std::size_t marker_position(const Buffer& jpeg, std::uint8_t code);
std::size_t scan_position(const Buffer& jpeg);

Buffer inserted(Buffer jpeg, std::size_t at, const Buffer& bytes);
/// With a segment right after SOI.
Buffer with_segment(const Buffer& jpeg, std::uint8_t code, std::string_view body);
Buffer with_exif(const Buffer& jpeg, Orientation orientation, bool big_endian = false);
Buffer erased(Buffer jpeg, std::size_t at, std::size_t count);

/// A test that runs once for each route that it is instantiated with.
class RouteTest : public testing::TestWithParam<Route> {
protected:
  [[nodiscard]] static Options on_route(Options options = {}) {
    options.route = GetParam();
    return options;
  }
};

inline const auto kernel_routes = testing::Values(Route::host, Route::device);
inline const auto all_routes = testing::Values(Route::host, Route::device, Route::libjpeg);
inline const auto route_name = [](const auto& test) { return std::string{name(test.param)}; };

} // namespace mjpegcl::test
