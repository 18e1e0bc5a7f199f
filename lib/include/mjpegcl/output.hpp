// What to make of a picture. A packet may carry several outputs, which share one decode:
//
//   packet.outputs = {{.size = {640, 360}, .fit = mjpegcl::Fit::pad},
//                     {.format = mjpegcl::PixelFormat::gray, .size = {.width = 160}}};
//   ...
//   show(frame.output(0));
//   detect_motion(frame.output(1));
#pragma once

#include <mjpegcl/types.hpp>

#include <array>
#include <memory>
#include <optional>

namespace mjpegcl {

/// Memory of the caller's that an output is written to. Immutable, so threads may share it.
/// Make one with host_destination(), opencl::device_destination() from opencl.hpp, or
/// shared_destination() from sharing.hpp.
struct Destination;

/// One plane of a destination in host memory.
struct HostPlane {
  std::span<std::uint8_t> bytes{};
  std::size_t pitch = 0; ///< Bytes from one row to the next.
};

/// An output that does not fit these planes fails. Bytes outside the output are left alone.
/// The memory must live until the frame is received; `owner` is kept as long as the frame is.
MJPEGCL_API std::shared_ptr<const Destination>
host_destination(std::span<const HostPlane> planes, std::shared_ptr<const void> owner = {});

/// A value that describes one output. Its steps happen in the order of the members: scale, turn
/// upright, crop, resize, mirror, convert the samples. The bytes are those of Pillow's transpose,
/// crop and resize on libjpeg-turbo's pixels. The YUV formats are treated plane by plane.
///
/// An output that cannot be made fails by itself, and its frame has the reason.
struct Output {
  PixelFormat format = PixelFormat::rgb24;
  /// Where it arrives if it has no destination. As Options::memory.
  Memory memory = Memory::host;
  /// Converts gray and the YUV formats to this range. Unset: they keep the input's.
  std::optional<Range> range{};

  /// 1, 2, 4 or 8: decodes at 1/scale of the size, rounded up, as libjpeg-turbo does. Ahead of a
  /// resize this is faster than resizing the whole picture, and gives slightly different bytes.
  int scale = 1;
  /// Applies the source's orientation. Otherwise the picture stays as it is stored.
  bool upright = false;
  /// A rectangle of the picture so far. The output fails if the rectangle leaves the picture, or if
  /// its corner falls between the samples of a subsampled plane.
  std::optional<Rect> crop{};

  /// The size to resize to, within Limits::max_width and max_height. A side that is zero follows
  /// from the other and the picture's aspect. If both are zero, the picture keeps its size.
  Size size{};
  Fit fit = Fit::stretch;
  Filter filter = Filter::bilinear;
  std::array<std::uint8_t, 3> pad_color{}; ///< Red, green and blue, whatever the format is.
  bool mirror = false;                     ///< Swaps left and right.

  /// A floating-point sample is (byte / 255 - mean) / deviation. The channels of `mean` and
  /// `deviation` are R, G, B or Y, Cb, Cr, however the format orders them. Bytes ignore both.
  SampleType sample_type = SampleType::uint8;
  std::array<float, 3> mean{0, 0, 0};
  std::array<float, 3> deviation{1, 1, 1};

  /// Where the pixels go, such as one slot of a tensor or one tile of a mosaic. Without one they
  /// go to a buffer of the decoder's.
  std::shared_ptr<const Destination> destination{};
};

} // namespace mjpegcl
