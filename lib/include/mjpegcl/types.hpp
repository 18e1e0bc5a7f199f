// Small value types that the other headers share.
#pragma once

#include <mjpegcl/export.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace mjpegcl {

using Bytes = std::span<const std::uint8_t>;

inline constexpr std::size_t max_planes = 3;

enum class PixelFormat {
  rgb24,
  bgr24,
  rgba, ///< Alpha is 255.
  bgra,
  gray,
  yuv,     ///< The frame's own planes, not resampled: one if it is grey, R, G, B if RGB-coded.
  nv12,    ///< Y, then Cb and Cr interleaved at half the width and height, rounded up.
  yuv420p, ///< As nv12, with Cb and Cr in planes of their own.
};

/// Who unpacks the Huffman codes. The pixels are the same on every route.
enum class Route {
  automatic, ///< The fastest for the device at hand. No frame reports this one.
  host,      ///< CPU threads, with kernels for the rest.
  device,    ///< Kernels for everything.
  libjpeg,   ///< libjpeg-turbo for everything.
};

enum class Status {
  clean,   ///< Whole, harmless camera habits included.
  damaged, ///< Has the pixels that libjpeg-turbo recovers.
  failed,  ///< Has no pixels.
};

enum class Memory { host, device };

/// What the components of a frame mean.
enum class ColorSpace { gray, ycbcr, rgb };

enum class Range {
  full,    ///< 0 to 255, as JFIF has it.
  limited, ///< Luma 16 to 235 and chroma 16 to 240, as in BT.601.
};

enum class FieldOrder {
  progressive,  ///< One picture a packet.
  top_first,    ///< Two fields a packet; the first holds rows 0, 2, 4...
  bottom_first, ///< Two fields a packet; the first holds rows 1, 3, 5...
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Rect&) const = default;
};

/// How many pixels one sample covers, each way: {2, 1} for the chroma of 4:2:2.
struct Subsampling {
  int horizontal = 1;
  int vertical = 1;

  bool operator==(const Subsampling&) const = default;
};

/// The names that the command line uses, such as "rgb24", "auto" and "top-first".
MJPEGCL_API std::string_view name(PixelFormat format);
MJPEGCL_API std::string_view name(Route route);
MJPEGCL_API std::string_view name(Status status);
MJPEGCL_API std::string_view name(Memory memory);
MJPEGCL_API std::string_view name(ColorSpace space);
MJPEGCL_API std::string_view name(Range range);
MJPEGCL_API std::string_view name(FieldOrder order);

/// The library's version, and the version of the libjpeg-turbo that it was built with.
MJPEGCL_API std::string_view version();
MJPEGCL_API std::string_view libjpeg_version();

} // namespace mjpegcl
