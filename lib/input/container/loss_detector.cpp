#include "input/container/loss_detector.hpp"

#include "jpeg/header.hpp"
#include "jpeg/markers.hpp"

#include <cmath>

namespace mjpegcl::input {
namespace {

using jpeg::divide_up;
using Framing = ContainerLayout::Framing;

/// Fewer bytes than this between two frames are the container's own headers. No JPEG is so small.
constexpr std::uint64_t smallest_frame = 100;
/// The most that a container usually spends ahead of a packet of another track.
constexpr std::uint64_t packet_header_bytes = 48;
constexpr std::size_t recent_frames = 7;

constexpr const char* passed_over = "the container is damaged there";
constexpr const char* unreadable_entry = "the index lists a frame that cannot be read there";
constexpr const char* cut_short = "the file is cut short";

void note_recent(std::deque<double>& values, double value) {
  values.push_back(value);
  if (values.size() > recent_frames) values.pop_front();
}

double median(const std::deque<double>& values) {
  std::vector<double> sorted{values.begin(), values.end()};
  std::ranges::sort(sorted);
  return sorted[(sorted.size() - 1) / 2];
}

std::size_t fields_of(const Packet& packet) {
  return packet.field_order == FieldOrder::progressive ? 1 : 2;
}

/// Zeros at the end of an unfinished file are space that its recorder had set aside.
std::uint64_t count_written(Bytes bytes) {
  return bytes.size() - std::ranges::count(bytes, 0);
}

std::uint64_t to_count(double frames) {
  return std::llround(std::clamp<double>(frames, 0, INT32_MAX));
}

std::int64_t to_timestamp(double ticks) {
  return std::llround(std::clamp<double>(ticks, -latest_timestamp, latest_timestamp));
}

} // namespace

LossDetector::LossDetector(ByteStream& stream, ContainerLayout layout)
    : stream_{stream}, layout_{std::move(layout)}, gap_begin_{layout_.data_begin} {}

void LossDetector::take_other(const Sample& sample, std::int64_t end_time, OtherPacket kind) {
  // One wrong bit in a track number, or in a size, puts a frame among the sound.
  const Bytes data = sample.packet.data;
  if (kind == OtherPacket::sound_or_data && latest_ && frames_in_bytes(data.size()) != 0 &&
      signature_.count_in(data) != 0) {
    return;
  }
  if (kind == OtherPacket::cover) { // It lies in the header, and has neither a position nor a time.
    other_bytes_ += data.size();
    return;
  }
  // If the file begins on time with another track, all that lies ahead of that is its header.
  if (!latest_ && sample.packet.timestamp <= 0 && layout_.data_begin == 0) {
    layout_.data_begin = gap_begin_ = sample.packet.tag;
    other_bytes_ = 0;
  }
  // The packets of a laced Matroska block all have the block's position.
  const std::uint64_t free_from = others_.empty() ? gap_begin_ : others_.back().end;
  const bool is_laced = !others_.empty() && sample.packet.tag < free_from;
  std::uint64_t begin = is_laced ? free_from : sample.packet.tag;
  const std::uint64_t end = begin + data.size();
  const std::uint64_t ahead = begin - std::min(begin, free_from);
  std::uint64_t header = std::min(ahead, packet_header_bytes);
  if (kind == OtherPacket::video && layout_.padding != 0) {
    // In ASF a picture begins ahead of its `tag`, by as much as its fragments' headers take.
    header = std::min(ahead, header + packet_header_bytes * (data.size() / layout_.padding + 1));
    begin -= header;
  }
  other_bytes_ += data.size() + header;
  if (latest_ && frames_in_bytes(2 * ahead) == 0) small_gaps_ += ahead - header;
  constexpr std::size_t most_ranges = 1 << 16;
  if (others_.size() == most_ranges) others_.pop_back();
  others_.push_back({begin, end});
  if (!others_begin_time_) others_begin_time_ = sample.packet.timestamp;
  others_end_time_ = std::max(others_end_time_, end_time);
}

std::optional<Packet> LossDetector::take_frame(Sample& frame) {
  std::int64_t& timestamp = frame.packet.timestamp;
  const std::int64_t counted_time = timestamp;
  timestamp = bounded_timestamp(counted_time + time_shift_);
  signature_.learn(frame.packet.data);
  note_recent(sizes_, static_cast<double>(frame.packet.data.size()));

  const std::optional<std::size_t> entry = find_in_index(frame);
  std::optional<Packet> loss;
  if (entry) loss = skipped_entries(*entry, unreadable_entry);
  const bool is_listed_loss = loss.has_value();
  if (!loss && layout_.framing != Framing::index_only) {
    if (const std::uint64_t frames = frames_passed_over(frame, entry && unlisted_ == 0))
      loss = loss_after_latest(frames, passed_over);
  }

  if (layout_.framing == Framing::counted_chunks) {
    if (entry) timestamp = std::max(timestamp, layout_.index[*entry].timestamp);
    if (loss && !is_listed_loss) {
      const double lost_time = static_cast<double>(loss->loss->frames) * usual_step();
      timestamp = std::max(timestamp, to_timestamp(next_time() + lost_time));
    }
    time_shift_ = timestamp - counted_time;
  }
  if (entry) next_entry_ = *entry + 1;
  unlisted_ = entry ? 0 : unlisted_ + 1 + (loss ? loss->loss->frames : 0);
  if (latest_ && !loss && timestamp > latest_->packet.timestamp)
    note_recent(steps_, static_cast<double>(timestamp - latest_->packet.timestamp));

  has_told_loss_ |= loss.has_value();
  latest_ = frame;
  gap_begin_ = frame.end;
  others_.clear();
  other_bytes_ = small_gaps_ = 0;
  stream_.forget_before(gap_begin_);
  return loss;
}

std::optional<Packet> LossDetector::finish() {
  if (!latest_) return {};
  const std::vector<IndexEntry>& index = layout_.index;
  const bool is_cut = !index.empty() && index.back().offset >= stream_.size().value_or(0);
  auto loss = skipped_entries(index.size(), is_cut ? cut_short : unreadable_entry);
  if (loss) return loss;
  if (layout_.framing != Framing::index_only) return loss_in_tail();
  if (!layout_.end_time) return {};
  // An edit that begins inside a frame leaves the track up to one frame longer than its index.
  const std::uint64_t frames =
      frames_in_time(static_cast<double>(*layout_.end_time) - next_time() - usual_step());
  if (frames == 0) return {};
  return loss_after_latest(frames + 1, "the index ends ahead of the track");
}

std::optional<std::size_t> LossDetector::find_in_index(const Sample& frame) const {
  const auto rest = std::span{layout_.index}.subspan(next_entry_);
  // An edited movie's frames may lie in any order, so the next few entries are tried one by one.
  constexpr std::size_t nearby = 32;
  const auto near = rest.first(std::min(rest.size(), nearby));
  auto found = std::ranges::find(near, frame.packet.tag, &IndexEntry::offset);
  if (found == near.end())
    found = std::ranges::lower_bound(rest, frame.packet.tag, {}, &IndexEntry::offset);
  if (found == rest.end() || found->offset != frame.packet.tag) return {};
  return next_entry_ + (found - rest.begin());
}

/// Frames that came from offsets which the index does not have make up for as many of its entries:
/// then it is the index that is damaged.
std::optional<Packet> LossDetector::skipped_entries(std::size_t up_to, std::string cause) const {
  if (next_entry_ + unlisted_ >= up_to) return {};
  const IndexEntry& first = layout_.index[next_entry_ + unlisted_];
  return Packet{.timestamp = first.timestamp,
                .tag = first.offset,
                .loss = Loss{std::move(cause), up_to - next_entry_ - unlisted_}};
}

/// If `follows_index`, the index has this frame right after the last.
std::uint64_t LossDetector::frames_passed_over(const Sample& frame, bool follows_index) {
  const std::uint64_t begin = frame.packet.tag;
  const std::uint64_t bytes = unexplained(begin - std::min(begin, gap_begin_));
  const bool counts_chunks = layout_.framing == Framing::counted_chunks;
  const bool follows_header = !latest_ && layout_.data_begin == 0;
  const std::int64_t resumes_at =
      !follows_header
          ? frame.packet.timestamp
          : std::min(frame.packet.timestamp, others_begin_time_.value_or(latest_timestamp));
  const std::uint64_t by_time = frames_in_time(static_cast<double>(resumes_at) - next_time());
  // Where the index or the time leaves no room for it, a further JPEG in a packet is no frame.
  const bool has_room = counts_chunks ? !follows_index : by_time != 0;
  const std::uint64_t swallowed = has_room ? frames_swallowed(frame) : 0;
  const bool is_suspect =
      bytes >= smallest_frame && (counts_chunks || by_time != 0 || frames_in_bytes(4 * bytes) != 0);
  if (!is_suspect) return swallowed;

  // The frame itself is read too, because in ASF its first bytes lie ahead of its `tag`.
  std::vector<std::uint8_t> read = reread(gap_begin_, frame.end);
  const bool is_read_whole = gap_begin_ + read.size() == frame.end;
  const std::span gap =
      std::span{read}.first(std::min<std::uint64_t>(read.size(), begin - gap_begin_));
  const Bytes stray = counts_chunks && is_read_whole
                          ? walk_avi_chunks(gap.first(gap.size() - avi_chunk_header_bytes)).stray
                          : Bytes{};
  const std::size_t own = signature_.count_in(frame.packet.data);
  const std::size_t jpegs = signature_.count_in(read);
  const std::size_t others = is_read_whole ? jpegs - std::min(jpegs, own) : jpegs;
  const std::uint64_t seen = swallowed + divide_up(others, std::max(own, fields_of(frame.packet)));

  if (counts_chunks) {
    if (follows_index) return seen;
    if (!is_read_whole) return std::max(seen, frames_in_bytes(bytes));
    return std::max(seen, frames_in_remains(stray, std::min<std::uint64_t>(stray.size(), bytes)));
  }
  if (follows_header) {
    // Here the bytes include the file's header, and a video that starts late is no rarity.
    const std::uint64_t by_size = frames_in_bytes(bytes);
    return std::max(seen, 2 * by_size > by_time ? std::min(by_size, by_time) : 0);
  }
  const std::uint64_t remains = less_padding(bytes, gap);
  const std::uint64_t by_bytes = std::max(seen, frames_in_remains(gap, remains));
  // The time is the better measure, unless it is far more than the bytes could hold.
  if (by_time != 0 && by_bytes != 0)
    return std::max(seen, by_time <= 2 * by_bytes + 2 ? by_time : by_bytes);
  // With no jump to show it, as in a burst or at the start, the bytes have to be more telling.
  const bool fills_a_frame = usual_step() == 0 && frames_in_bytes(remains) != 0;
  const bool ends_a_frame = holds_frame_end(gap) && frames_in_bytes(2 * remains) != 0;
  return fills_a_frame || ends_a_frame ? by_bytes : seen;
}

/// For `bytes` bytes that are no part of the container, of which `remains` are at hand.
std::uint64_t LossDetector::frames_in_remains(Bytes remains, std::uint64_t bytes) const {
  const bool held_one = holds_frame_end(remains) || frames_in_bytes(2 * bytes) != 0;
  return std::max<std::uint64_t>(frames_in_bytes(bytes), held_one ? 1 : 0);
}

/// A wrong size makes a packet run on over the frames that follow it.
std::uint64_t LossDetector::frames_swallowed(const Sample& frame) const {
  if (!latest_ || static_cast<double>(latest_->packet.data.size()) < 1.25 * usual_size()) return 0;
  const std::size_t usual =
      std::max(signature_.count_in(frame.packet.data), fields_of(latest_->packet));
  const std::size_t found = signature_.count_in(latest_->packet.data);
  return found <= usual ? 0 : (found - 1) / usual;
}

std::optional<Packet> LossDetector::loss_in_tail() {
  std::uint64_t file_end = stream_.size().value_or(stream_.position());
  // Some recorders fill a file up to a fixed size after they have finished it.
  if (layout_.stated_size >= gap_begin_) file_end = std::min(file_end, layout_.stated_size);
  std::vector<std::uint8_t> read = reread(gap_begin_, file_end);
  const std::size_t index_at = layout_.index_signature.empty()
                                   ? std::string_view::npos
                                   : jpeg::as_text(read).find(layout_.index_signature);
  const bool has_index = index_at != std::string_view::npos;
  const std::uint64_t size = has_index ? index_at : file_end - std::min(file_end, gap_begin_);
  const std::span left = std::span{read}.first(std::min(index_at, read.size()));
  const bool counts_chunks = layout_.framing == Framing::counted_chunks;
  const AviChunks chunks = counts_chunks ? walk_avi_chunks(left) : AviChunks{};
  const Tail tail{.bytes = left,
                  .unexplained =
                      less_padding(unexplained(size - std::min(size, small_gaps_)), left),
                  .lacking = layout_.stated_size - std::min(layout_.stated_size, file_end),
                  .has_index = has_index};

  const std::uint64_t frames =
      std::max(frames_seen_in_tail(tail),
               counts_chunks ? chunks_lost_in_tail(tail, chunks) : packets_lost_in_tail(tail));
  const bool is_cut = !has_index && (layout_.stated_size == 0 || tail.lacking != 0);
  if (frames != 0 && counts_chunks && has_told_loss_)
    return loss_after_latest(frames, "the header counts more frames than were found");
  if (frames != 0) return loss_after_latest(frames, is_cut ? cut_short : passed_over);
  if (has_index && !has_told_loss_ && frames_in_bytes(tail.lacking) != 0) {
    return loss_after_latest(frames_in_bytes(tail.lacking),
                             "bytes are missing from somewhere in the file");
  }
  return {};
}

std::uint64_t LossDetector::frames_seen_in_tail(const Tail& tail) const {
  // The last packet shows how many JPEGs make a frame, unless it has run on over other frames.
  const Packet& last = latest_->packet;
  const std::size_t own = signature_.count_in(last.data);
  const auto usual = std::clamp<std::size_t>(
      own / std::max<std::uint64_t>(frames_in_bytes(last.data.size()), 1), fields_of(last), 2);
  const std::size_t jpegs = signature_.count_in(tail.bytes) + own - std::min(own, usual);
  return jpegs == 0 && signature_.begins_in(tail.bytes) ? 1 : divide_up(jpegs, usual);
}

std::uint64_t LossDetector::chunks_lost_in_tail(const Tail& tail, const AviChunks& chunks) const {
  if (!layout_.index.empty() && unlisted_ == 0) return 0; // The last frame is the index's last.
  const std::uint64_t stray = tail.has_index ? chunks.stray.size() : count_written(chunks.stray);
  const std::uint64_t frames = frames_in_remains(chunks.stray, std::min(stray, tail.unexplained));
  if (!layout_.end_time) return frames;
  const std::int64_t counted = latest_->packet.timestamp + 1 + chunks.empty_frames;
  return std::max(frames, frames_in_time(static_cast<double>(*layout_.end_time - counted)));
}

std::uint64_t LossDetector::packets_lost_in_tail(const Tail& tail) const {
  const double heard_until = std::max(next_time(), static_cast<double>(others_end_time_));
  const bool knows_time = layout_.end_time && usual_step() > 0;
  const std::uint64_t by_time =
      knows_time ? frames_in_time(static_cast<double>(*layout_.end_time) - heard_until) : 0;
  if (by_time != 0 && (tail.lacking != 0 || frames_in_bytes(tail.unexplained) != 0)) return by_time;
  // Up to the index, all bytes should be packets. So should all of a file that was never finished.
  if (tail.has_index) return frames_in_remains(tail.bytes, tail.unexplained);
  if (layout_.stated_size == 0 && !layout_.index_signature.empty())
    return frames_in_remains(tail.bytes, std::min(count_written(tail.bytes), tail.unexplained));
  if (tail.lacking != 0) return knows_time ? 0 : frames_in_bytes(tail.unexplained + tail.lacking);
  // Where padding has a bound, more zeros than that in a finished file have wiped something out.
  const std::uint64_t zeros =
      tail.unexplained - std::min(count_written(tail.bytes), tail.unexplained);
  return layout_.padding != 0 ? frames_in_remains({}, zeros) : 0;
}

Packet LossDetector::loss_after_latest(std::uint64_t frames, std::string cause) const {
  return {.timestamp = to_timestamp(next_time()),
          .tag = gap_begin_,
          .loss = Loss{std::move(cause), frames}};
}

/// How much of a gap the other tracks' packets since the latest frame do not account for.
std::uint64_t LossDetector::unexplained(std::uint64_t gap_bytes) const {
  return gap_bytes - std::min(gap_bytes, other_bytes_);
}

/// Takes from a number of unexplained `bytes` the zeros in `gap` that may be padding.
std::uint64_t LossDetector::less_padding(std::uint64_t bytes, Bytes gap) const {
  const std::uint64_t padding = std::min(bytes, layout_.padding * (others_.size() + 1));
  const std::uint64_t written = count_written(gap);
  const std::uint64_t headers = std::min(written, packet_header_bytes * others_.size());
  return std::clamp(written - headers, bytes - padding, bytes);
}

/// As much of these bytes as a stream can remember, with the other tracks' packets blanked.
std::vector<std::uint8_t> LossDetector::reread(std::uint64_t begin, std::uint64_t end) {
  std::vector<std::uint8_t> bytes = stream_.reread(
      begin, std::min<std::uint64_t>(end - std::min(begin, end), ByteStream::longest_history));
  const auto place_of = [&](std::uint64_t offset) {
    return bytes.data() + (std::clamp<std::uint64_t>(offset, begin, begin + bytes.size()) - begin);
  };
  for (const Range& other : others_) std::fill(place_of(other.begin), place_of(other.end), 0);
  return bytes;
}

std::uint64_t LossDetector::frames_in_bytes(std::uint64_t bytes) const {
  return to_count(static_cast<double>(bytes) / usual_size());
}

std::uint64_t LossDetector::frames_in_time(double ticks) const {
  return usual_step() > 0 ? to_count(ticks / usual_step()) : 0;
}

double LossDetector::usual_size() const {
  return std::max<double>(median(sizes_), smallest_frame);
}

double LossDetector::usual_step() const {
  return steps_.empty() ? layout_.stated_step : median(steps_);
}

/// When the frame after the latest is due.
double LossDetector::next_time() const {
  return latest_ ? static_cast<double>(latest_->packet.timestamp) + usual_step() : 0;
}

} // namespace mjpegcl::input
