#include "loader/camera_arrays.hpp"

#include "loader/assemble.hpp"

#include <bit>

namespace mjpegcl::loader {
namespace {

/// The array that one camera frame is decoded into. The packet, and later its frame, keep this
/// alive through their destination, and their `tag` points to it.
struct FrameArray {
  Array array;
  std::shared_ptr<const Destination> destination;
};

} // namespace

std::uint32_t CameraArrays::add(const std::string& input, const ReaderOptions& reader,
                                const Request& request) {
  check_request(request, limits_);
  const auto give_an_array = [this, request](Packet& packet) {
    const Size size = output_size(probe_packet(packet, limits_), request.output, limits_);
    check_size(request, size);
    const auto frame_array = std::make_shared<FrameArray>();
    frame_array->array = allocate_array(request, size, 1, decoder_);
    frame_array->array.images = {{.crop = request.output.crop, .mirror = request.output.mirror}};
    Output& output =
        packet.outputs.emplace_back(output_for_image(request, frame_array->array, size, 0));
    frame_array->destination = output.destination;
    output.destination = {frame_array, frame_array->destination.get()};
    packet.tag = std::bit_cast<std::uintptr_t>(frame_array.get());
  };
  return cameras_.add(input, {.prepare = give_an_array, .reader = reader});
}

std::optional<Array> CameraArrays::next(std::chrono::duration<double> timeout, const Poll& poll) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + timeout;
  do {
    poll();
    const auto wait =
        std::min<std::chrono::duration<double>>(deadline - Clock::now(), poll_interval);
    std::optional<CameraFrame> camera_frame =
        cameras_.next(std::chrono::ceil<std::chrono::nanoseconds>(wait));
    if (!camera_frame || camera_frame->frame.status == Status::failed) continue;
    const Frame& frame = camera_frame->frame;
    Array array =
        std::move(std::bit_cast<FrameArray*>(static_cast<std::uintptr_t>(frame.tag))->array);
    Report& report = array.images.front();
    report.index = camera_frame->camera;
    report.arrival =
        std::chrono::duration<double>{camera_frame->arrival.time_since_epoch()}.count();
    report.follows_gap = camera_frame->follows_gap;
    report.take_outcome(frame);
    return array;
  } while (Clock::now() < deadline);
  return std::nullopt;
}

} // namespace mjpegcl::loader
