#include "input/network/rtp.hpp"

namespace mjpegcl::input {
namespace {

constexpr std::size_t word_bytes = 4;

/// RTP and RTCP packets both begin with the version, in two bits.
bool is_version_2(std::uint32_t first_byte) {
  return first_byte >> 6U == 2;
}

} // namespace

HeaderExtension HeaderExtension::read(FieldReader& reader) {
  const auto profile = static_cast<std::uint16_t>(reader.number(2));
  return {.profile = profile, .data = reader.bytes(reader.number(2) * word_bytes)};
}

std::optional<RtpPacket> parse_rtp(Bytes bytes) {
  constexpr unsigned padding_bit = 0x20;
  constexpr unsigned extension_bit = 0x10;
  constexpr unsigned csrc_count_bits = 0x0F;
  constexpr unsigned marker_bit = 0x80;

  FieldReader reader{bytes};
  const std::uint32_t flags = reader.number(1);
  const std::uint32_t marker_and_type = reader.number(1);
  RtpPacket packet{.marker = (marker_and_type & marker_bit) != 0,
                   .payload_type = static_cast<int>(marker_and_type & ~marker_bit),
                   .sequence_number = static_cast<std::uint16_t>(reader.number(2)),
                   .timestamp = reader.number(4),
                   .ssrc = reader.number(4)};
  reader.bytes((flags & csrc_count_bits) * word_bytes);
  if ((flags & extension_bit) != 0) packet.extension = HeaderExtension::read(reader);
  if (reader.is_overrun() || !is_version_2(flags)) return {};

  const std::size_t padding = (flags & padding_bit) != 0 ? bytes.back() : 0;
  if (padding > reader.rest().size()) return {};
  packet.payload = reader.rest().first(reader.rest().size() - padding);
  return packet;
}

bool has_rtcp_bye(Bytes rtcp) {
  constexpr std::uint32_t bye = 203;
  for (FieldReader reader{rtcp}; is_version_2(reader.number(1));) {
    if (reader.number(1) == bye) return true;
    reader.bytes(reader.number(2) * word_bytes);
  }
  return false;
}

} // namespace mjpegcl::input
