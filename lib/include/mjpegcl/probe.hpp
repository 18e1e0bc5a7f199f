#pragma once

#include <mjpegcl/error.hpp>
#include <mjpegcl/options.hpp>
#include <mjpegcl/packet.hpp>

#include <array>
#include <string>

namespace mjpegcl {

/// A component's sampling factors, as its frame header has them (T.81 B.2.2).
struct SamplingFactors {
  int horizontal = 1;
  int vertical = 1;

  bool operator==(const SamplingFactors&) const = default;
};

/// A value that tells what the headers of one JPEG say.
struct FrameInfo {
  int width = 0;
  int height = 0;
  ColorSpace color_space = ColorSpace::ycbcr;
  std::size_t component_count = 0;
  std::array<SamplingFactors, max_planes> sampling{};
  int restart_interval = 0; ///< In MCUs; zero if there are no restart markers.
  Range range = Range::full;
  int aspect_width = 0; ///< The shape of a pixel, from JFIF; both zero if it is not stated.
  int aspect_height = 0;
  std::string process{}; ///< Such as "baseline" or "progressive".
  /// Why the frame takes the libjpeg route. Empty if the kernels take it, unless it is damaged.
  std::string libjpeg_reason{};
  Orientation orientation = Orientation::none; ///< `width` and `height` are as stored.
  int field_count = 1;                         ///< If it is 2, `height` is that of one field.
  int hidden_rows = 0;                         ///< As in Packet.
};

/// Reads the headers up to the first scan. Any thread may call it.
/// Throws Error, with the cause, for a frame that a decoder would fail on its headers.
MJPEGCL_API FrameInfo probe(Bytes jpeg, const Limits& limits = {});

/// As probe(), but heeds what the packet says of the orientation, the fields and hidden rows.
MJPEGCL_API FrameInfo probe_packet(const Packet& packet, const Limits& limits = {});

/// The packet as a file that any viewer opens, with nothing encoded again. It gets the standard
/// Huffman tables if it uses them unstated, and an EOI if it lacks one; junk ahead of it goes. Two
/// fields stay two JPEGs. Throws Error as probe() does.
MJPEGCL_API std::vector<std::uint8_t> standalone_jpeg(const Packet& packet,
                                                      const Limits& limits = {});

/// The width and height that `output` has for such a frame. Throws Error if the output is invalid
/// or past the limits, or if its crop leaves the picture.
MJPEGCL_API Size output_size(const FrameInfo& info, const Output& output,
                             const Limits& limits = {});

} // namespace mjpegcl
