#include "input/network/depacketiser.hpp"

#include <utility>

namespace mjpegcl::input {
namespace {

constexpr std::string_view packets_lost = "RTP packets were lost";

/// The fragment offset has 24 bits, so it wraps in a larger scan.
bool is_next_fragment(const RtpImage& image, const JpegPayload& payload) {
  return payload.fragment_offset == image.scan.size() % (1U << 24U);
}

bool begins_image(const JpegPayload& payload) {
  return payload.fragment_offset == 0 && !payload.continues_segments;
}

void append(std::vector<std::uint8_t>& buffer, Bytes bytes) {
  buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

} // namespace

Depacketiser::Depacketiser(const JpegTrack& track, const ReaderOptions& options)
    : payload_type_{track.payload_type}, max_packet_bytes_{options.limits.max_packet_bytes},
      // The even field is sent second and lies above the odd one (RFC 2435, section 4.1).
      field_order_{options.field_order.value_or(FieldOrder::bottom_first)}, rebuilder_{track.size} {
}

void Depacketiser::push(Bytes rtp_packet, std::uint64_t offset) {
  // Bytes that are not an RTP packet are ignored. If they were a damaged packet, the gap in the
  // sequence numbers shows the loss.
  const auto packet = parse_rtp(rtp_packet);
  if (!packet) return;
  if (packet->payload_type != payload_type_ && packet->payload_type != jpeg_payload_type) {
    // A camera may send other data, such as events, in the same series of sequence numbers as its
    // video.
    const bool is_next =
        previous_ && packet->ssrc == previous_->ssrc &&
        packet->sequence_number == static_cast<std::uint16_t>(previous_->sequence_number + 1);
    if (is_next) ++previous_->sequence_number;
    return;
  }
  auto step = step_to(*packet);
  if (!step) return;
  time_ += step->ticks;
  const auto payload = parse_jpeg_payload(*packet);
  if (!payload) {
    // A packet that holds nothing but padding keeps a connection open, and is no loss.
    unusable_packets_ += step->missing_packets + (packet->payload.empty() ? 0 : 1);
    return;
  }
  step->missing_packets += std::exchange(unusable_packets_, 0);

  if (!frame_ || !belongs_to(*frame_, *payload, *step))
    frame_ = begin_frame(*payload, std::exchange(step->missing_packets, 0), offset);
  add(*frame_, *payload, step->missing_packets);
  if (!packet->marker) return;
  complete_image(*frame_);
  if (payload->image.field != Field::odd) end_frame();
}

void Depacketiser::finish(std::optional<std::uint64_t> cut_packet_offset) {
  const std::string cause = "the stream ends inside the frame";
  if (frame_) {
    end_frame(cause);
  } else if (cut_packet_offset) {
    emit({.loss = Loss{cause}}, time_ + frame_interval_, *cut_packet_offset);
  }
}

std::optional<Packet> Depacketiser::next() {
  if (ready_.empty()) return {};
  Packet packet = std::move(ready_.front());
  ready_.pop_front();
  return packet;
}

/// Returns nothing for a duplicate or late packet, which can come from a relay that is fed over
/// UDP.
std::optional<Depacketiser::Step> Depacketiser::step_to(const RtpPacket& packet) {
  constexpr std::uint16_t most_misorder = 100; // RFC 3550, appendix A.1.
  Step step;
  if (previous_) {
    // Both numbers wrap, so their differences are taken in their own width.
    const std::uint16_t skipped = packet.sequence_number - previous_->sequence_number - 1;
    const auto ticks = static_cast<std::int32_t>(packet.timestamp - previous_->timestamp);
    if (packet.ssrc != previous_->ssrc && skipped != 0) {
      // The sender has restarted with a new random sequence number and timestamp, which cannot be
      // compared with the old ones.
      finish();
      step.ticks = std::max<std::int64_t>(frame_interval_, 1);
    } else if (skipped <= UINT16_MAX - most_misorder) {
      step = {.missing_packets = skipped, .ticks = ticks};
    } else if (ticks > 0) {
      // The timestamp has advanced, so the packet is not late: the sequence numbers were reset.
      step.ticks = ticks;
    } else {
      return {};
    }
  }
  previous_ = packet;
  return step;
}

bool Depacketiser::belongs_to(const PartialFrame& frame, const JpegPayload& payload,
                              Step step) const {
  const Field field = frame.image.parameters.field;
  if (field == Field::odd && payload.image.field == Field::even)
    return step.missing_packets == 0 || frame_interval_ == 0 ||
           time_ - frame.time < frame_interval_;
  if (field != payload.image.field || frame.is_image_complete || begins_image(payload))
    return false;
  return step.ticks == 0 || (step.missing_packets == 0 && is_next_fragment(frame.image, payload));
}

/// Ends the frame before, and accounts for the packets that are missing between the two. They may
/// be the tail of that frame, whole frames, and the head of the new one.
Depacketiser::PartialFrame Depacketiser::begin_frame(const JpegPayload& payload,
                                                     std::uint64_t missing_packets,
                                                     std::uint64_t offset) {
  const bool lacks_tail = frame_ && missing_packets != 0;
  const bool lacks_head = !begins_image(payload) || payload.image.field == Field::even;
  // If the previous frame is still open but no packet is missing, the camera just does not set the
  // marker bit. That frame is passed on, and the decoder finds out whether it is whole.
  end_frame(lacks_tail ? packets_lost : "");

  const std::int64_t time = time_ - (payload.image.field == Field::even ? even_field_delay_ : 0);
  if (frame_time_) {
    const std::int64_t ticks = time - *frame_time_;
    const std::uint64_t explained = (lacks_tail ? 1 : 0) + (lacks_head ? 1 : 0);
    if (missing_packets > explained) {
      const std::uint64_t frames = std::max<std::uint64_t>(
          count_frames_in(missing_packets - explained, ticks), explained == 0 ? 1 : 0);
      if (frames != 0) {
        emit({.loss = Loss{.cause = std::string{packets_lost}, .frames = frames}},
             *frame_time_ + ticks / static_cast<std::int64_t>(frames + 1), offset);
      }
    } else if (ticks > 0 && packets_per_frame_ != 0) {
      note_interval(ticks);
    }
  }
  const bool is_first = !std::exchange(frame_time_, time);
  return {.time = time,
          .offset = offset,
          .image = {.parameters = payload.image},
          .fault = std::string{lacks_head ? packets_lost : ""},
          .was_joined_midway = lacks_head && is_first};
}

void Depacketiser::note_interval(std::int64_t ticks) {
  // The median of five intervals ignores up to two stalls.
  constexpr std::size_t remembered = 5;
  if (recent_intervals_.size() == remembered) recent_intervals_.pop_front();
  recent_intervals_.push_back(ticks);
  std::vector<std::int64_t> sorted{recent_intervals_.begin(), recent_intervals_.end()};
  std::ranges::sort(sorted);
  frame_interval_ = sorted[(sorted.size() - 1) / 2];
}

/// Estimates how many whole frames were in `packets` missing packets, between two frames that are
/// `ticks` apart. Time is the better guide, but the camera may also have stalled, so the number of
/// packets bounds the answer.
std::uint64_t Depacketiser::count_frames_in(std::uint64_t packets, std::int64_t ticks) const {
  const std::uint64_t by_packets = packets_per_frame_ == 0 ? 0 : packets / packets_per_frame_;
  if (frame_interval_ == 0) return by_packets;
  const std::int64_t by_time = (ticks + frame_interval_ / 2) / frame_interval_ - 1;
  const std::uint64_t most =
      packets_per_frame_ == 0 ? packets : std::min(2 * by_packets + 1, packets);
  return std::clamp<std::int64_t>(by_time, 0, static_cast<std::int64_t>(most));
}

void Depacketiser::add(PartialFrame& frame, const JpegPayload& payload,
                       std::uint64_t missing_packets) {
  const bool begins_even_field = payload.image.field != frame.image.parameters.field;
  if (begins_even_field) {
    if (missing_packets == 0) {
      complete_image(frame);
      even_field_delay_ = time_ - frame.time;
    }
    frame.image = {.parameters = payload.image};
    frame.is_image_complete = false;
  }
  ++frame.packets;
  rebuilder_.note_tables(payload);
  if (!frame.fault.empty()) return;

  RtpImage& image = frame.image;
  const std::size_t size = frame.jpeg.size() + image.segments.size() + image.scan.size() +
                           payload.segments.size() + payload.scan.size();
  if (missing_packets != 0 || !is_next_fragment(image, payload)) {
    frame.fault = packets_lost;
  } else if (size > max_packet_bytes_) {
    frame.fault = "it is past the packet limit of " + std::to_string(max_packet_bytes_) + " bytes";
  } else {
    append(image.segments, payload.segments);
    append(image.scan, payload.scan);
  }
}

void Depacketiser::complete_image(PartialFrame& frame) {
  if (std::exchange(frame.is_image_complete, true) || !frame.fault.empty()) return;
  try {
    rebuilder_.append(frame.image, frame.jpeg);
  } catch (const Error& error) {
    frame.fault = error.what();
  }
}

/// Queues the frame that is being assembled, if there is one. If `fault` is not empty, the frame is
/// queued as a loss.
void Depacketiser::end_frame(std::string_view fault) {
  if (!frame_) return;
  PartialFrame frame = std::move(*frame_);
  frame_.reset();
  if (frame.was_joined_midway) return;
  if (frame.fault.empty()) frame.fault = fault;
  complete_image(frame);
  if (!frame.fault.empty()) return emit({.loss = Loss{frame.fault}}, frame.time, frame.offset);

  packets_per_frame_ = frame.packets;
  Packet packet = Packet::from(std::move(frame.jpeg));
  if (frame.image.parameters.field != Field::none) packet.field_order = field_order_;
  emit(std::move(packet), frame.time, frame.offset);
}

void Depacketiser::emit(Packet packet, std::int64_t time, std::uint64_t offset) {
  if (!first_time_) first_time_ = time;
  packet.timestamp = time - *first_time_;
  packet.tag = offset;
  ready_.push_back(std::move(packet));
}

} // namespace mjpegcl::input
