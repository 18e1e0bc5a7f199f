#include "input/container/file_end.hpp"

#include "jpeg/header.hpp"
#include "jpeg/markers.hpp"

namespace mjpegcl::input {

FileEnd::FileEnd(ByteStream& stream, const ContainerLayout& layout, const Gap& gap,
                 const RecentFrames& recent)
    : layout_{layout}, recent_{recent}, begin_{gap.begin()} {
  std::uint64_t end = stream.size().value_or(stream.position());
  missing_bytes_ = layout.stated_size - std::min(layout.stated_size, end);
  // Some recorders fill a file up to a fixed size after they have finished it.
  if (layout.stated_size >= gap.begin()) end = std::min(end, layout.stated_size);
  bytes_ = gap.reread(stream, end);

  const std::size_t index_at = jpeg::as_text(bytes_).find(layout.index_signature);
  has_index_ = !layout.index_signature.empty() && index_at != std::string_view::npos;
  if (has_index_) {
    bytes_.resize(index_at);
    end = gap.begin() + index_at;
  }
  unexplained_ =
      gap.less_padding(gap.unexplained(end - std::min(end, gap.small_gap_bytes())), bytes_);
}

std::uint64_t FileEnd::lost_chunks(bool ends_as_listed) {
  const AviChunks chunks = walk_avi_chunks(bytes_);
  if (ends_as_listed) {
    erase_listed(bytes_, begin_, layout_.other_chunks);
    return frames_seen();
  }
  // Zeros at the end of an unfinished file are space that its recorder had set aside.
  const std::uint64_t stray = has_index_ ? chunks.stray.size() : count_nonzero(chunks.stray);
  const std::int64_t counted = recent_.latest()->timestamp + 1 + chunks.empty_frames;
  return std::max(
      {frames_seen(), recent_.frames_in_stray_bytes(chunks.stray, std::min(stray, unexplained_)),
       recent_.frames_in_time(static_cast<double>(layout_.end_time.value_or(counted) - counted))});
}

std::uint64_t FileEnd::lost_packets(std::int64_t others_end_time) const {
  const double delivered_until =
      std::max(recent_.next_time(), static_cast<double>(others_end_time));
  const std::uint64_t by_time =
      layout_.end_time
          ? recent_.frames_in_time(static_cast<double>(*layout_.end_time) - delivered_until)
          : 0;
  // Missing time alone does not show a loss, since the last frame may be shown for a long time.
  const bool has_room = missing_bytes_ != 0 || recent_.frames_in_bytes(unexplained_) != 0;
  return std::max(frames_seen(), by_time != 0 && has_room ? by_time : frames_by_byte_count());
}

bool FileEnd::is_cut_short() const {
  return !has_index_ && (layout_.stated_size == 0 || missing_bytes_ != 0);
}

std::uint64_t FileEnd::frames_in_missing_bytes() const {
  return has_index_ ? recent_.frames_in_bytes(missing_bytes_) : 0;
}

/// Counts the frames whose frame headers are intact.
std::uint64_t FileEnd::frames_seen() const {
  const FrameSignature& signature = recent_.signature();
  const Packet& last = *recent_.latest();
  // The last packet shows how many JPEGs make a frame, unless it has run on over other frames.
  const std::size_t own = signature.count_in(last.data);
  const std::uint64_t frames_long =
      std::max<std::uint64_t>(recent_.frames_in_bytes(last.data.size()), 1);
  const auto usual = std::clamp<std::size_t>(own / frames_long, fields_of(last), 2);
  const std::size_t jpegs = signature.count_in(bytes_) + own - std::min(own, usual);
  return jpegs == 0 && signature.begins_in(bytes_) ? 1 : jpeg::divide_up(jpegs, usual);
}

/// Estimates the lost frames from the number of unexplained or missing bytes alone.
std::uint64_t FileEnd::frames_by_byte_count() const {
  // Up to the index, all bytes should be packets.
  if (has_index_) return recent_.frames_in_stray_bytes(bytes_, unexplained_);
  // In a file that was never finished, all bytes that were written should be packets.
  const std::uint64_t written = std::min(count_nonzero(bytes_), unexplained_);
  if (layout_.stated_size == 0 && !layout_.index_signature.empty())
    return recent_.frames_in_stray_bytes(bytes_, written);
  // If the file is truncated but no time is missing, only the index was cut off.
  const bool knows_time = layout_.end_time && recent_.usual_step() > 0;
  if (missing_bytes_ != 0)
    return knows_time ? 0 : recent_.frames_in_bytes(unexplained_ + missing_bytes_);
  // If the container limits its padding, any more zeros than that in a finished file have
  // overwritten something.
  return layout_.padding != 0 ? recent_.frames_in_stray_bytes({}, unexplained_ - written) : 0;
}

} // namespace mjpegcl::input
