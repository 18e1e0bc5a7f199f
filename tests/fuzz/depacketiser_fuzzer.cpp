// Any session description and any RTP packets give only losses and JPEGs of bounded size, in the
// order of their offsets.
#include "input/network/depacketiser.hpp"
#include "jpeg/markers.hpp"

#include <cstdlib>

namespace {

using namespace mjpegcl;

void require(bool holds) {
  if (!holds) std::abort();
}

input::JpegTrack track_in(Bytes description) try {
  return input::find_jpeg_track(jpeg::as_text(description), "camera");
} catch (const Error&) {
  return {};
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t limit = 1000;
  constexpr std::size_t most_header_bytes = 2000; // Those that are put back, for two fields.
  const Bytes stream{data, size};
  const input::JpegTrack track = track_in(stream);
  require(track.clock_rate > 0);

  // The same bytes serve as packets, each with its length in the byte ahead of it.
  input::Depacketiser depacketiser{track, {.limits = {.max_packet_bytes = limit}}};
  for (input::FieldReader reader{stream}; !reader.rest().empty();) {
    const Bytes packet = reader.bytes(reader.number(1));
    input::has_rtcp_bye(packet);
    depacketiser.push(packet, packet.data() - data);
  }
  depacketiser.finish(size);

  std::uint64_t offset = 0;
  while (const auto packet = depacketiser.next()) {
    require(packet->tag >= offset);
    offset = packet->tag;
    const std::string_view bytes = jpeg::as_text(packet->data);
    if (packet->loss) {
      require(bytes.empty() && packet->loss->frames > 0 && !packet->loss->cause.empty());
    } else {
      require(bytes.starts_with("\xFF\xD8") && bytes.ends_with("\xFF\xD9"));
      require(bytes.size() <= 2 * limit + most_header_bytes);
    }
  }
  return 0;
}
