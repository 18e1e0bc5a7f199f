#include "input/network/jpeg_payload.hpp"

namespace mjpegcl::input {
namespace {

void take_onvif_extension(HeaderExtension extension, JpegPayload& payload) {
  constexpr std::uint16_t jpeg_start = 0xFFD8;
  constexpr std::uint16_t jpeg_continuation = 0xFFFF;
  constexpr std::uint16_t replay = 0xABAC;
  constexpr std::size_t replay_bytes = 12;
  // An RTP packet has room for only one extension, so a recorder nests the JPEG extension inside
  // ONVIF's replay extension.
  if (extension.profile == replay) {
    FieldReader reader{extension.data};
    reader.bytes(replay_bytes);
    extension = HeaderExtension::read(reader);
  }
  payload.continues_segments = extension.profile == jpeg_continuation;
  if (extension.profile == jpeg_start || payload.continues_segments)
    payload.segments = extension.data;
}

} // namespace

std::optional<JpegPayload> parse_jpeg_payload(const RtpPacket& packet) {
  constexpr int first_restart_type = 64;
  constexpr int first_dynamic_type = 128;

  FieldReader reader{packet.payload};
  const auto read = [&](std::size_t bytes) { return static_cast<int>(reader.number(bytes)); };
  JpegPayload payload;
  ImageParameters& image = payload.image;
  const int type_specific = read(1);
  if (type_specific == 1) image.field = Field::odd;
  if (type_specific == 2) image.field = Field::even;
  payload.fragment_offset = reader.number(3);
  image.type = read(1);
  image.q = read(1);
  image.width_in_blocks = read(1);
  image.height_in_blocks = read(1);

  if (image.type >= first_restart_type && image.type < first_dynamic_type) {
    image.type -= first_restart_type;
    image.restart_interval = read(2);
    reader.bytes(2); // The restart count serves only to decode a part of a frame.
  }
  if (image.q >= first_in_band_q && payload.fragment_offset == 0) {
    reader.bytes(1); // Must be zero.
    payload.table_precision = reader.number(1);
    payload.tables = reader.bytes(reader.number(2));
  }
  if (reader.is_overrun()) return {};
  payload.scan = reader.rest();
  take_onvif_extension(packet.extension, payload);
  return payload;
}

} // namespace mjpegcl::input
