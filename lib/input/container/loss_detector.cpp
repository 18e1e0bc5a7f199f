#include "input/container/loss_detector.hpp"

#include "input/container/file_end.hpp"
#include "jpeg/header.hpp"
#include "jpeg/markers.hpp"

#include <cmath>

namespace mjpegcl::input {
namespace {

using Framing = ContainerLayout::Framing;

constexpr const char* damaged_there = "the container is damaged there";
constexpr const char* unreadable_entry = "the index lists a frame that cannot be read there";
constexpr const char* cut_short = "the file is cut short";

std::int64_t to_timestamp(double ticks) {
  return std::llround(std::clamp<double>(ticks, -latest_timestamp, latest_timestamp));
}

Packet loss_packet_for(std::span<const IndexEntry> entries, const char* cause) {
  return {.timestamp = entries.front().timestamp,
          .tag = entries.front().offset,
          .loss = Loss{cause, entries.size()}};
}

} // namespace

LossDetector::LossDetector(ByteStream& stream, ContainerLayout layout)
    : stream_{stream}, layout_{std::move(layout)}, index_{layout_.index},
      recent_{layout_.stated_step}, gap_{layout_.data_begin, layout_.padding},
      is_in_header_{layout_.data_begin == 0} {}

/// Whether a packet of another track is really the result of damage. One wrong bit in a track
/// number or a size can put a frame in the audio track, or make up a packet that runs over the
/// index to the end of the file.
bool LossDetector::is_made_by_damage(const LocatedPacket& other, OtherPacket kind) const {
  const Bytes data = other.packet.data;
  const bool holds_a_frame = kind == OtherPacket::sound_or_data &&
                             recent_.frames_in_bytes(data.size()) != 0 &&
                             recent_.signature().count_in(data) != 0;
  const bool holds_the_index =
      !layout_.index_signature.empty() && other.end == stream_.size() &&
      jpeg::as_text(data).find(layout_.index_signature) != std::string_view::npos;
  return holds_a_frame || holds_the_index;
}

void LossDetector::take_other(const LocatedPacket& located, std::int64_t end_time,
                              OtherPacket kind) {
  // Such a packet is left out of the gap's account, so its bytes count as unexplained.
  if (is_made_by_damage(located, kind)) return;
  if (kind != OtherPacket::cover) {
    // If the file's first packet belongs to another track and starts at time zero, everything
    // before it is the file's header.
    if (is_in_header_ && located.packet.timestamp <= 0) {
      gap_ = {located.packet.tag, layout_.padding};
      is_in_header_ = false;
    }
    if (!others_begin_time_) others_begin_time_ = located.packet.timestamp;
    others_end_time_ = std::max(others_end_time_, end_time);
  }
  gap_.add(located, kind, recent_);
}

std::optional<Packet> LossDetector::take_frame(LocatedPacket& frame) {
  const bool counts_chunks = layout_.framing == Framing::counted_chunks;
  std::int64_t& timestamp = frame.packet.timestamp;
  const std::int64_t counted_time = timestamp;
  timestamp = bounded_timestamp(counted_time + time_shift_);
  recent_.learn(frame.packet);

  std::optional<Packet> loss;
  std::uint64_t unlisted = 0; // Lost frames that the index does not list.
  const IndexEntry* entry = index_.find(frame.packet.tag);
  if (entry != nullptr && !index_.skipped(entry).empty()) {
    loss = loss_packet_for(index_.skipped(entry), unreadable_entry);
  } else if (counts_chunks) {
    unlisted = chunks_lost_ahead_of(frame, entry != nullptr && index_.is_in_step());
  } else if (layout_.framing == Framing::timed_packets) {
    unlisted = is_in_header_ ? packets_lost_after_header(frame) : packets_lost_ahead_of(frame);
  }
  if (unlisted != 0) loss = loss_packet({damaged_there, unlisted});

  if (counts_chunks) {
    const double due = recent_.next_time() + static_cast<double>(unlisted) * recent_.usual_step();
    if (unlisted != 0) timestamp = std::max(timestamp, to_timestamp(due));
    if (entry != nullptr) timestamp = std::max(timestamp, entry->timestamp);
    time_shift_ = timestamp - counted_time;
  }

  if (entry != nullptr) {
    index_.pass(*entry);
  } else {
    index_.pass_unlisted(unlisted + 1);
  }
  recent_.pass(frame.packet, loss.has_value());
  has_reported_loss_ |= loss.has_value();
  gap_ = {frame.end, layout_.padding};
  is_in_header_ = false;
  stream_.forget_before(frame.end);
  return loss;
}

/// `follows_index` says that the index lists this frame right after the previous one.
std::uint64_t LossDetector::chunks_lost_ahead_of(const LocatedPacket& frame,
                                                 bool follows_index) const {
  const std::uint64_t merged = follows_index ? 0 : recent_.frames_merged_into_latest(frame.packet);
  const std::uint64_t bytes = gap_.unexplained(frame.packet.tag);
  if (bytes < smallest_frame) return merged;

  std::vector<std::uint8_t> read = gap_.reread(stream_, frame.end);
  // If the tracks are not evenly interleaved, libavformat reads them out of the file's order. The
  // gap then holds packets that it has delivered earlier, or will deliver later.
  if (follows_index) erase_listed(read, gap_.begin(), layout_.other_chunks);
  const std::uint64_t chunk_bytes = frame.packet.tag - avi_chunk_header_bytes - gap_.begin();
  const bool is_read_whole = read.size() >= chunk_bytes;
  const Bytes stray = is_read_whole ? walk_avi_chunks({read.data(), chunk_bytes}).stray : Bytes{};
  const std::uint64_t seen = merged + frames_seen_in(read, frame);
  if (follows_index) return seen;
  const std::uint64_t stray_bytes =
      is_read_whole ? std::min<std::uint64_t>(stray.size(), bytes) : bytes;
  return std::max(seen, recent_.frames_in_stray_bytes(stray, stray_bytes));
}

std::uint64_t LossDetector::packets_lost_ahead_of(const LocatedPacket& frame) const {
  const std::uint64_t by_time =
      recent_.frames_in_time(static_cast<double>(frame.packet.timestamp) - recent_.next_time());
  const std::uint64_t merged = by_time != 0 ? recent_.frames_merged_into_latest(frame.packet) : 0;
  const std::uint64_t bytes = gap_.unexplained(frame.packet.tag);
  const bool is_suspect =
      bytes >= smallest_frame && (by_time != 0 || recent_.frames_in_bytes(4 * bytes) != 0);
  if (!is_suspect) return merged;

  const std::vector<std::uint8_t> read = gap_.reread(stream_, frame.end);
  const Bytes gap =
      Bytes{read}.first(std::min<std::uint64_t>(read.size(), frame.packet.tag - gap_.begin()));
  const std::uint64_t seen = merged + frames_seen_in(read, frame);
  const std::uint64_t stray_bytes = gap_.less_padding(bytes, gap);
  const std::uint64_t by_bytes = std::max(seen, recent_.frames_in_stray_bytes(gap, stray_bytes));
  // The jump in time gives the better estimate, unless it means far more frames than the bytes
  // could hold.
  if (by_time != 0 && by_bytes != 0)
    return std::max(seen, by_time <= 2 * by_bytes + 2 ? by_time : by_bytes);
  // There may be no jump in time, as in a burst or at the start. The bytes alone must then give
  // stronger evidence.
  const bool fills_a_frame = recent_.usual_step() == 0 && recent_.frames_in_bytes(stray_bytes) != 0;
  const bool ends_a_frame = holds_frame_end(gap) && recent_.frames_in_bytes(2 * stray_bytes) != 0;
  return fills_a_frame || ends_a_frame ? by_bytes : seen;
}

/// Counts the frames lost before the first one. This gap includes the file's header, and many
/// videos start late without any loss. So a late start counts as a loss only if the gap has about
/// as many bytes as the frames of that time would have.
std::uint64_t LossDetector::packets_lost_after_header(const LocatedPacket& frame) const {
  const std::int64_t begins_at =
      std::min(frame.packet.timestamp, others_begin_time_.value_or(latest_timestamp));
  const std::uint64_t by_time = recent_.frames_in_time(static_cast<double>(begins_at));
  const std::uint64_t by_size = recent_.frames_in_bytes(gap_.unexplained(frame.packet.tag));
  return std::max(frames_seen_in(gap_.reread(stream_, frame.end), frame),
                  2 * by_size > by_time ? std::min(by_size, by_time) : 0);
}

/// Counts the frames in a gap whose frame headers are intact. The bytes include the frame after the
/// gap, because in ASF that frame's first bytes lie before its `tag`.
std::uint64_t LossDetector::frames_seen_in(Bytes gap_and_frame, const LocatedPacket& frame) const {
  const std::size_t own = recent_.signature().count_in(frame.packet.data);
  std::size_t jpegs = recent_.signature().count_in(gap_and_frame);
  if (gap_.begin() + gap_and_frame.size() == frame.end) jpegs -= std::min(jpegs, own);
  return jpeg::divide_up(jpegs, std::max(own, fields_of(frame.packet)));
}

std::optional<Packet> LossDetector::finish() {
  if (!recent_.latest()) return {};
  if (const auto skipped = index_.skipped(); !skipped.empty()) {
    const bool is_cut = skipped.back().offset >= stream_.size().value_or(0);
    return loss_packet_for(skipped, is_cut ? cut_short : unreadable_entry);
  }
  if (layout_.framing == Framing::index_only) {
    const double left = static_cast<double>(layout_.end_time.value_or(0)) - recent_.next_time();
    // An edit that begins inside a frame leaves the track up to one frame longer than its index.
    if (!layout_.end_time || recent_.frames_in_time(left) <= 1) return {};
    return loss_packet({"the index ends ahead of the track", recent_.frames_in_time(left)});
  }

  FileEnd file_end{stream_, layout_, gap_, recent_};
  const bool counts_chunks = layout_.framing == Framing::counted_chunks;
  const std::uint64_t frames = counts_chunks ? file_end.lost_chunks(index_.is_in_step())
                                             : file_end.lost_packets(others_end_time_);
  if (frames != 0 && counts_chunks && has_reported_loss_)
    return loss_packet({"the header counts more frames than were found", frames});
  if (frames != 0)
    return loss_packet({file_end.is_cut_short() ? cut_short : damaged_there, frames});
  if (has_reported_loss_ || file_end.frames_in_missing_bytes() == 0) return {};
  return loss_packet(
      {"bytes are missing from somewhere in the file", file_end.frames_in_missing_bytes()});
}

/// Returns the packet that reports frames lost right after the latest one.
Packet LossDetector::loss_packet(Loss loss) const {
  return {
      .timestamp = to_timestamp(recent_.next_time()), .tag = gap_.begin(), .loss = std::move(loss)};
}

} // namespace mjpegcl::input
