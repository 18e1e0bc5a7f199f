// What a packet needs from its container and from the packets before it. A Reader does this by
// itself. An app with a demuxer of its own passes each packet through one StreamParser:
//
//   mjpegcl::StreamParser parser{{.fourcc = "MJPG", .height = 576}};
//   while (auto packet = demux()) {
//     if (parser.complete(*packet)) submit(*packet);
//   }
#pragma once

#include <mjpegcl/options.hpp>
#include <mjpegcl/packet.hpp>

namespace mjpegcl {

/// What a container says of its video. A raw stream says nothing.
struct TrackHeader {
  std::string fourcc{};
  int height = 0;
  /// Which of two JPEGs in a packet comes first. Unset if the container does not say.
  std::optional<FieldOrder> field_order{};
  Bytes codec_data{}; ///< Read only while the parser is constructed.
};

/// Whether a packet is a frame that relies on the quantisation tables of an earlier one.
MJPEGCL_API bool lacks_quantization_tables(Bytes packet);

/// One thread at a time.
class MJPEGCL_API StreamParser {
public:
  /// `field_order` overrides the track's. Two JPEGs in a packet are then fields whatever their
  /// height is or, with FieldOrder::progressive, never.
  explicit StreamParser(const TrackHeader& track = {}, std::optional<FieldOrder> field_order = {},
                        const Limits& limits = {});

  /// Sets the packet's `field_order` and `hidden_rows`. A frame that has no quantisation tables is
  /// replaced by a copy with those of the last frame that had some. Returns false for a packet
  /// that holds nothing but tables, and so is no frame.
  [[nodiscard]] bool complete(Packet& packet);

  /// Shows the parser a packet ahead of its turn. Returns true if it would like to see the next one
  /// too, which happens only at the start of a track whose JPEGs are short enough to be fields.
  /// Without this, a first packet that lacks its second field is taken for a whole frame.
  bool preview(Bytes packet);

private:
  bool carry_tables(Packet& packet);
  void lay_out_fields(Packet& packet);
  [[nodiscard]] bool may_be_field(int height) const;
  void vote(bool has_two_fields);

  int track_height_;
  bool is_avid_;
  FieldOrder track_order_;
  std::optional<FieldOrder> forced_order_;
  Limits limits_;

  /// Above zero if most of the latest packets held two fields.
  int votes_for_fields_ = 0;
  bool had_two_fields_ = false;
  int previews_of_one_ = 0;
  int previews_of_two_ = 0;
  std::vector<std::uint8_t> tables_; ///< DQT and DHT segments.
};

} // namespace mjpegcl
