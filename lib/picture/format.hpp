// What each pixel format and sample type consists of.
#pragma once

#include <mjpegcl/types.hpp>

namespace mjpegcl::picture {

constexpr bool is_packed_rgb(PixelFormat format) {
  return format <= PixelFormat::bgra;
}

constexpr bool is_rgb(PixelFormat format) {
  return is_packed_rgb(format) || format == PixelFormat::rgb_planar;
}

constexpr bool is_420(PixelFormat format) {
  return format == PixelFormat::nv12 || format == PixelFormat::yuv420p;
}

constexpr bool has_blue_first(PixelFormat format) {
  return format == PixelFormat::bgr24 || format == PixelFormat::bgra;
}

constexpr std::size_t plane_count(PixelFormat format, std::size_t components) {
  switch (format) {
  case PixelFormat::yuv: return components;
  case PixelFormat::nv12: return 2;
  case PixelFormat::yuv420p:
  case PixelFormat::rgb_planar: return 3;
  default: return 1;
  }
}

/// The samples that one pixel of a plane has.
constexpr int channel_count(PixelFormat format, std::size_t plane) {
  if (is_packed_rgb(format)) return format <= PixelFormat::bgr24 ? 3 : 4;
  return format == PixelFormat::nv12 && plane == 1 ? 2 : 1;
}

constexpr int sample_bytes(SampleType type) {
  return type == SampleType::uint8 ? 1 : type == SampleType::float16 ? 2 : 4;
}

} // namespace mjpegcl::picture
