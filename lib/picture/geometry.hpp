// Sizes: of a frame's component planes, and of the output that is made from them.
#pragma once

#include "jpeg/header.hpp"

#include <mjpegcl/frame.hpp>
#include <mjpegcl/packet.hpp>

namespace mjpegcl::picture {

inline constexpr std::size_t max_fields = 2;

/// A component after the IDCT.
struct ComponentPlane {
  int block_size = jpeg::block_side; ///< Samples that the IDCT gives, each way.
  int width = 0;                     ///< Without the padding to whole MCUs.
  int height = 0;
  std::size_t pitch = 0; ///< With it, as are the rows.
  std::size_t padded_rows = 0;
  Subsampling subsampling;
  bool smooth = false; ///< Whether libjpeg-turbo interpolates it, or replicates its samples.
};

/// A frame, or one of its fields, at some scale.
struct Geometry {
  int width = 0;
  int height = 0;
  std::size_t component_count = 0;
  std::array<ComponentPlane, max_planes> components{};
};

Geometry measure(const jpeg::Header& header, int scale);

constexpr bool is_packed_rgb(PixelFormat format) {
  return format <= PixelFormat::bgra;
}

constexpr bool is_420(PixelFormat format) {
  return format == PixelFormat::nv12 || format == PixelFormat::yuv420p;
}

constexpr std::size_t plane_count(PixelFormat format, std::size_t components) {
  if (format == PixelFormat::yuv) return components;
  return format == PixelFormat::yuv420p ? 3 : format == PixelFormat::nv12 ? 2 : 1;
}

constexpr int pixel_bytes(PixelFormat format, std::size_t plane) {
  if (is_packed_rgb(format)) return format <= PixelFormat::bgr24 ? 3 : 4;
  return format == PixelFormat::nv12 && plane == 1 ? 2 : 1;
}

/// What one field gives to one output plane.
struct Window {
  Rect source;       ///< Of the plane that the field alone would give.
  int first_row = 0; ///< In the output plane. With two fields, every second row follows.
};

/// A packet's headers, and how its pictures become a frame.
struct FramePlan {
  std::size_t field_count = 1;
  std::array<jpeg::Header, max_fields> fields{};
  bool lacks_field = false; ///< The first field then stands in for the second.
  Geometry geometry;        ///< Of each field.
  Range input_range = Range::full;
  std::array<std::array<Window, max_planes>, max_fields> windows{};
};

/// Throws Error if the scale, the crop or a limit makes no sense.
void check_options(const Options& options);

/// Parses a packet, and fills in all that describes the frame's pixels but where they are.
/// Throws Error if the frame fails.
FramePlan plan_frame(const Packet& packet, const Options& options, Frame& frame);

/// Gives the planes pitches and offsets for a buffer of ours from `offset` on. Returns their end.
std::size_t lay_out_planes(Frame& frame, std::size_t offset, std::size_t alignment);

/// Leaves a frame with no pixels, and the error as its reason.
void fail(Frame& frame, const std::exception& error);

} // namespace mjpegcl::picture
