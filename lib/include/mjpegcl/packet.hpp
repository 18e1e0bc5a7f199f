#pragma once

#include <mjpegcl/output.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mjpegcl {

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
  /// The container's orientation, such as a movie's rotation. A frame's own EXIF tag overrides it.
  Orientation orientation = Orientation::none;
  ColorMatrix matrix = ColorMatrix::bt601; ///< The container's tag.
  /// Whether a container that names its codec by a FourCC, such as AVI or MOV, held the packet.
  /// Only there does the comment of Intel's JPEG library mean that the rows are stored bottom-up.
  bool has_fourcc = false;

  /// Set by a Reader for a pipe or a camera. If the decoder's route is automatic, the
  /// frame then never waits for kernels to be compiled: libjpeg-turbo takes it meanwhile.
  bool is_live = false;

  /// Set by a Reader or a Splitter in a packet that has no data and stands in for lost frames, at
  /// their place in the stream. A decoder turns it into one failed frame, whose error is
  /// ErrorCode::frames_lost and whose reason is the cause.
  std::optional<Loss> loss{};

  /// Where the pixels of the decoder's default output go. Without one they go to a buffer of the
  /// decoder's. A packet that has both this and `outputs` fails.
  std::shared_ptr<const Destination> destination{};
  /// What to make of the picture: see Frame::output(). Empty: the decoder's default output.
  std::vector<Output> outputs{};

  /// A packet that owns `bytes`.
  static Packet from(std::vector<std::uint8_t> bytes) {
    auto kept = std::make_shared<const std::vector<std::uint8_t>>(std::move(bytes));
    return {.data = *kept, .owner = kept};
  }
};

} // namespace mjpegcl
