// What one RTP packet says about the JPEG that it carries a part of: RFC 2435, section 3, and the
// JPEG header extension of the ONVIF Streaming Specification.
#pragma once

#include "input/network/rtp.hpp"

namespace mjpegcl::input {

/// The type-specific field of section 4.1. A single field that stands for a frame counts as none.
enum class Field { none, odd, even };

/// The values that are the same in all packets of one JPEG (sections 3.1 and 3.1.7).
struct ImageParameters {
  Field field = Field::none;
  int type = 0; ///< Without the bit that announces restart markers.
  int q = 0;
  int width_in_blocks = 0;
  int height_in_blocks = 0;
  int restart_interval = 0;
};

/// From this Q on, the quantisation tables travel in the stream.
inline constexpr int first_in_band_q = 128;

/// It points into the packet that it was parsed from.
struct JpegPayload {
  ImageParameters image{};
  std::uint32_t fragment_offset = 0;
  /// The quantisation tables of section 3.1.8. Bit n of the precision is set if table n has 16
  /// bits.
  Bytes tables{};
  unsigned table_precision = 0;
  /// JPEG marker segments from ONVIF's extension, and whether an earlier packet began them.
  Bytes segments{};
  bool continues_segments = false;
  Bytes scan{};
};

/// Unset if the packet is too short for its headers.
std::optional<JpegPayload> parse_jpeg_payload(const RtpPacket& packet);

} // namespace mjpegcl::input
