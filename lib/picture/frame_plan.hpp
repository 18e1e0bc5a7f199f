// How a packet becomes its outputs. Every route follows the same plan:
//
//   fields -> component planes -> renderings -> outputs
//             one set a scale     in bytes,     a rendering itself, or
//                                 as stored     resized from one, plane by plane
#pragma once

#include "picture/framing.hpp"
#include "picture/geometry.hpp"
#include "picture/taps.hpp"

#include <mjpegcl/frame.hpp>
#include <mjpegcl/packet.hpp>

namespace mjpegcl::picture {

inline constexpr std::size_t max_fields = 2;

/// A rectangle of the woven picture as it is stored, in one of the formats that the colour kernels
/// and libjpeg-turbo write.
struct Rendering {
  std::size_t geometry = 0; ///< Which of the plan's.
  PixelFormat format = PixelFormat::rgb24;
  Range range = Range::full;
  std::size_t plane_count = 0;
  std::array<Rect, max_planes> rects{}; ///< In the samples of each plane.

  /// The output that it is written to. If unset, it is an intermediate that only resizes read.
  std::optional<std::size_t> output{};
  /// Of an intermediate's planes. The offsets are within FramePlan::intermediate_bytes.
  std::array<std::size_t, max_planes> offsets{};
  std::array<std::size_t, max_planes> pitches{};
};

/// How a plane of an output is made from that plane of a rendering. An axis may keep its length, so
/// this also stands for merely turning, mirroring or converting a picture. The three planes of
/// planar RGB come from one resize.
struct Resize {
  std::size_t output = 0;
  std::size_t plane = 0;
  std::size_t rendering = 0;
  int channels = 0; ///< Of the rendering's plane.
  Rect source;      ///< In the samples of the whole stored plane.
  bool transposes = false;
  Axis across; ///< Both axes are those of the output.
  Axis down;
  int left = 0; ///< Where the picture lies in the output's plane. The rest is padding.
  int top = 0;
  std::array<std::uint8_t, 3> padding{}; ///< By channel.
};

/// What one field gives to one plane of a rendering.
struct FieldPart {
  Rect source;       ///< Of the plane that the field alone would give.
  int first_row = 0; ///< In the rendering's plane. With two fields, every second row follows.
};

/// Use one plan for frame after frame, so that its vectors need no new memory.
struct FramePlan {
  /// Parses a packet, and describes each output in `frame`: all but where its pixels are. An output
  /// that cannot be made is left failed. Throws Error if the whole frame fails.
  void read(const Packet& packet, const Options& options, Frame& frame);
  /// Chooses the renderings and resizes for the outputs that have not failed. Call it after read(),
  /// and again if another output fails.
  void choose_steps(const Frame& frame);

  [[nodiscard]] std::span<const jpeg::Header> headers() const {
    return std::span{fields}.first(field_count);
  }
  [[nodiscard]] FieldPart field_part(const Rect& woven, std::size_t field) const;
  /// Where a resize's source lies in its plane of the rendering.
  [[nodiscard]] Rect source_in_rendering(const Resize& resize) const;

  /// An output, with what read() has worked out for it.
  struct PlannedOutput {
    Output request;
    Rendering needs{}; ///< The least that a rendering must hold for it.
    Framing framing{};
    bool is_resized = false;
  };

  std::size_t field_count = 1;
  std::array<jpeg::Header, max_fields> fields{};
  FieldOrder field_order = FieldOrder::progressive;
  bool lacks_field = false; ///< The first field then stands in for the second.
  Range input_range = Range::full;
  ColorMatrix matrix = ColorMatrix::bt601;

  std::vector<PlannedOutput> outputs;
  std::vector<Geometry> geometries; ///< Of one field, at each scale that an output has.
  std::vector<Rendering> renderings;
  std::vector<Resize> resizes;
  std::size_t intermediate_bytes = 0;
};

} // namespace mjpegcl::picture
