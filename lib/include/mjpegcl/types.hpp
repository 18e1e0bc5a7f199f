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
  yuv,        ///< The frame's own planes, not resampled: one if it is grey, R, G, B if RGB-coded.
  nv12,       ///< Y, then Cb and Cr interleaved at half the width and height, rounded up.
  yuv420p,    ///< As nv12, with Cb and Cr in planes of their own.
  rgb_planar, ///< R, G and B in a plane each: the CHW layout of a tensor.
};

enum class SampleType { uint8, float16, float32 };

/// How a picture is brought to a size that has another aspect.
enum class Fit {
  stretch, ///< The picture is distorted.
  pad,     ///< All of the picture is shown, centred between bars of one colour.
  crop,    ///< The largest centred part of the picture that has the right aspect is shown.
};

/// Pillow's filters of these names. Each is widened when it shrinks, so it does not alias.
enum class Filter { bilinear, bicubic, box, lanczos };

/// What must be done to a stored picture to show it upright. The numbers are EXIF's.
enum class Orientation {
  none = 1,
  mirror, ///< Swap left and right.
  rotate_180,
  flip,       ///< Swap top and bottom.
  transpose,  ///< Swap rows and columns.
  rotate_90,  ///< Clockwise.
  transverse, ///< Transpose, and rotate by 180 degrees.
  rotate_270, ///< Clockwise.
};

/// The weights that relate Y, Cb and Cr to R, G and B. JPEG's own are BT.601's.
enum class ColorMatrix { bt601, bt709 };

/// Who does the work. The pixels are the same on every route.
enum class Route {
  automatic, ///< The fastest for the device at hand. No frame reports this one.
  host,      ///< CPU threads for the Huffman codes, and kernels for the rest.
  device,    ///< Kernels for everything.
  libjpeg,   ///< CPU threads for everything, with libjpeg-turbo.
};

enum class Status {
  clean,   ///< Whole, harmless camera habits included.
  damaged, ///< Has the pixels that libjpeg-turbo recovers.
  failed,  ///< Has no pixels.
};

enum class Memory {
  host,
  device, ///< An OpenCL buffer: see opencl.hpp.
  cuda,   ///< On an NVIDIA GPU, at an address that CUDA knows: see sharing.hpp.
};

/// What the components of a frame mean. A CMYK or YCCK frame is converted, and counts as `rgb`.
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

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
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
MJPEGCL_API std::string_view name(SampleType type);
MJPEGCL_API std::string_view name(Fit fit);
MJPEGCL_API std::string_view name(Filter filter);
MJPEGCL_API std::string_view name(Orientation orientation);
MJPEGCL_API std::string_view name(ColorMatrix matrix);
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
