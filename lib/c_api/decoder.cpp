// The decoder, its frames and host destinations, for C.
#include "c_api/convert.hpp"

using namespace mjpegcl;
using namespace mjpegcl::c_api;

namespace {

struct PacketMemoryHandle : mjpegcl_packet_memory {
  std::shared_ptr<std::uint8_t[]> owner;
};

} // namespace

mjpegcl_result mjpegcl_decoder_create(const mjpegcl_options* options, mjpegcl_decoder** decoder) {
  return guarded([&] {
    mjpegcl_decoder*& target = cleared(decoder, "decoder");
    target = new mjpegcl_decoder{Decoder{options_from_c(options)}};
  });
}

void mjpegcl_decoder_destroy(mjpegcl_decoder* decoder) {
  delete decoder;
}

mjpegcl_result mjpegcl_decoder_send(mjpegcl_decoder* decoder, const mjpegcl_packet* packet,
                                    int32_t timeout_ms) {
  return guarded([&] {
    const mjpegcl_packet given = read_sized(packet, "packet");
    if (given.size > 0 && given.release == nullptr) {
      refuse("a packet that is sent needs `release`, since its bytes are read after the call");
    }
    Packet owned = from_c(given);
    const auto releaser = std::make_shared<Releaser>();
    owned.owner = releaser;
    if (!required(decoder, "decoder").decoder.send(owned, timeout_from_c(timeout_ms))) {
      return MJPEGCL_AGAIN;
    }
    releaser->arm(given.release, given.owner);
    return MJPEGCL_OK;
  });
}

mjpegcl_result mjpegcl_decoder_receive(mjpegcl_decoder* decoder, const mjpegcl_frame** frame) {
  return guarded([&] {
    const mjpegcl_frame*& target = cleared(frame, "frame");
    return hand_out_or(MJPEGCL_END, required(decoder, "decoder").decoder.receive(), target);
  });
}

mjpegcl_result mjpegcl_decoder_try_receive(mjpegcl_decoder* decoder, int32_t timeout_ms,
                                           const mjpegcl_frame** frame) {
  return guarded([&] {
    const mjpegcl_frame*& target = cleared(frame, "frame");
    Decoder& source = required(decoder, "decoder").decoder;
    return hand_out_or(MJPEGCL_AGAIN, source.try_receive(timeout_from_c(timeout_ms)), target);
  });
}

mjpegcl_result mjpegcl_decoder_decode(mjpegcl_decoder* decoder, const mjpegcl_packet* packets,
                                      size_t count, const mjpegcl_frame** frames) {
  return guarded([&] {
    const std::span targets = required_array(frames, count, "frames");
    std::ranges::fill(targets, nullptr);
    // Handed out together at the end, so that a failure leaves the caller nothing to free.
    std::vector<std::unique_ptr<FrameHandle>> handles;
    handles.reserve(count);
    Decoder& source = required(decoder, "decoder").decoder;
    for (Frame& frame : source.decode(read_sized_array(packets, count, "packets", from_c))) {
      handles.push_back(std::make_unique<FrameHandle>(std::move(frame)));
    }
    std::ranges::transform(handles, targets.begin(), [](auto& handle) { return handle.release(); });
  });
}

mjpegcl_result mjpegcl_decoder_reset(mjpegcl_decoder* decoder) {
  return guarded([&] { required(decoder, "decoder").decoder.reset(); });
}

mjpegcl_result mjpegcl_decoder_release_idle_memory(mjpegcl_decoder* decoder, size_t* freed_bytes) {
  return guarded([&] {
    const std::size_t freed = required(decoder, "decoder").decoder.release_idle_memory();
    if (freed_bytes != nullptr) *freed_bytes = freed;
  });
}

mjpegcl_result mjpegcl_decoder_allocate_for_packets(mjpegcl_decoder* decoder, size_t size,
                                                    const mjpegcl_packet_memory** memory) {
  return guarded([&] {
    const mjpegcl_packet_memory*& target = cleared(memory, "memory");
    const auto bytes = required(decoder, "decoder").decoder.allocate_for_packets(size);
    target = new PacketMemoryHandle{{bytes.get(), size}, bytes};
  });
}

void mjpegcl_packet_memory_free(const mjpegcl_packet_memory* memory) {
  delete static_cast<const PacketMemoryHandle*>(memory);
}

mjpegcl_result mjpegcl_frame_output(const mjpegcl_frame* frame, size_t number,
                                    const mjpegcl_frame** output) {
  return guarded([&] {
    const mjpegcl_frame*& target = cleared(output, "output");
    if (number >= frame_of(frame).output_count()) refuse("the frame has no such output");
    Frame alone = frame_of(frame).output(number);
    alone.further_outputs.clear();
    target = new FrameHandle{std::move(alone)};
  });
}

void mjpegcl_frame_free(const mjpegcl_frame* frame) {
  delete static_cast<const FrameHandle*>(frame);
}

mjpegcl_result mjpegcl_host_destination(const mjpegcl_host_plane* planes, size_t count,
                                        mjpegcl_release release, void* owner,
                                        mjpegcl_destination** destination) {
  return guarded([&] {
    mjpegcl_destination*& target = cleared(destination, "destination");
    std::vector<HostPlane> areas;
    for (const mjpegcl_host_plane& plane : required_array(planes, count, "planes")) {
      areas.push_back({required_array(plane.data, plane.size, "a plane's data"), plane.pitch});
    }
    const auto releaser = std::make_shared<Releaser>();
    target = new mjpegcl_destination{host_destination(areas, releaser)};
    releaser->arm(release, owner);
  });
}

void mjpegcl_destination_destroy(mjpegcl_destination* destination) {
  delete destination;
}
