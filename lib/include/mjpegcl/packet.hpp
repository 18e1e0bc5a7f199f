#pragma once

#include <mjpegcl/types.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mjpegcl {

/// Memory of the caller's that a frame is decoded into. Immutable, so threads may share it.
/// Make one with host_destination(), or with opencl::device_destination() from opencl.hpp.
struct Destination;

/// One plane of a destination in host memory.
struct HostPlane {
  std::span<std::uint8_t> bytes{};
  std::size_t pitch = 0; ///< Bytes from one row to the next.
};

/// A frame that does not fit these planes fails. Bytes outside the picture are left alone.
/// The memory must live until the frame is received; `owner` is kept as long as the frame is.
MJPEGCL_API std::shared_ptr<const Destination>
host_destination(std::span<const HostPlane> planes, std::shared_ptr<const void> owner = {});

/// Frames that an input held or listed, and that could not be read from it.
struct Loss {
  std::string cause{};
  /// How many follow each other here. It is an estimate where the damage hides their number.
  std::uint64_t frames = 1;
};

/// One compressed frame. A value: threads may share a const one.
struct Packet {
  /// A JPEG, or two for two fields. The bytes must not change while the decoder has them.
  Bytes data{};
  /// Keeps `data` alive. The decoder lets go of it, on any thread, before the frame can
  /// be received. Decoder::send() requires one; Decoder::decode() does not.
  std::shared_ptr<const void> owner{};

  std::int64_t timestamp = 0; ///< Comes back in the frame, in whatever unit the caller likes.
  std::uint64_t tag = 0;      ///< Comes back in the frame.
  std::uint32_t stream = 0;   ///< The camera. Order is kept among the frames of one stream.

  /// Other than progressive: two fields, to be woven. A packet that holds only one is damaged,
  /// and that field fills both sets of rows.
  FieldOrder field_order = FieldOrder::progressive;
  /// Rows at the top of the (woven) frame that are not picture, as Avid's codecs store them.
  int hidden_rows = 0;

  /// Set by a Reader or a Splitter in a packet that has no data and stands in for lost frames, at
  /// their place in the stream. A decoder turns it into one failed frame, whose error is
  /// ErrorCode::frames_lost and whose reason is the cause.
  std::optional<Loss> loss{};

  /// Where the pixels go. Without one they go to a buffer of the decoder's.
  std::shared_ptr<const Destination> destination{};

  /// A packet that owns `bytes`.
  static Packet from(std::vector<std::uint8_t> bytes) {
    auto kept = std::make_shared<const std::vector<std::uint8_t>>(std::move(bytes));
    return {.data = *kept, .owner = kept};
  }
};

} // namespace mjpegcl
