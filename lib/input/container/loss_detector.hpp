// Finds the frames that a demuxer did not deliver. libavformat steps over damage without a word,
// so the evidence is gathered from outside:
//
// - An index says exactly which frames are missing.
// - The bytes between two frames that no other packet accounts for may show a JPEG's header.
// - If damage has wiped that too, the bytes are still as many as a frame's. In an AVI they are then
//   no proper chunk, and elsewhere the timestamps jump. A jump alone is a stall, and no loss.
// - A file that is shorter than it says, in bytes or in frames, has lost its end.
#pragma once

#include "input/byte_stream.hpp"
#include "input/container/remains.hpp"

#include <algorithm>
#include <deque>

namespace mjpegcl::input {

/// A damaged file can state any time. Within this bound, sums and differences cannot overflow.
inline constexpr std::int64_t latest_timestamp = std::int64_t{1} << 60;

constexpr std::int64_t bounded_timestamp(std::int64_t ticks) {
  return std::clamp(ticks, -latest_timestamp, latest_timestamp);
}

struct IndexEntry {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::int64_t timestamp = 0;
};

/// What a container promises. Times are in the video's time base.
struct ContainerLayout {
  enum class Framing {
    timed_packets,  ///< Each packet follows the last, and has its timestamp: Matroska, and most.
    counted_chunks, ///< As above, but a timestamp is a count of the chunks ahead: AVI.
    index_only,     ///< What the index does not list is not part of the video: MOV and MP4.
  };

  Framing framing = Framing::timed_packets;
  std::vector<IndexEntry> index{};
  std::uint64_t data_begin = 0; ///< No frame lies ahead of this offset.
  std::optional<std::int64_t> end_time{};
  double stated_step = 0;        ///< From one frame to the next. Zero if it is not stated.
  std::uint64_t stated_size = 0; ///< Of the file. Zero likewise.
  std::uint64_t padding = 0;     ///< The most that may follow a packet.
  std::string_view index_signature{};
};

/// A packet that a demuxer delivered, and its place in the file.
struct Sample {
  Packet packet{}; ///< Its `tag` is where it begins.
  std::uint64_t end = 0;
};

enum class OtherPacket { sound_or_data, video, cover };

/// Takes every packet of a container, in order. A loss comes as the packet that stands in for it.
class LossDetector {
public:
  /// `stream` must outlive it.
  LossDetector(ByteStream& stream, ContainerLayout layout);

  /// Takes a packet that is not the video's, with the time at which it ends.
  void take_other(const Sample& sample, std::int64_t end_time, OtherPacket kind);
  /// Takes a packet of the video, and returns what was lost just ahead of it. Where a loss has made
  /// the demuxer miscount the time, the packet's timestamp is put right.
  std::optional<Packet> take_frame(Sample& frame);
  /// What was lost after the last packet.
  std::optional<Packet> finish();

  [[nodiscard]] const ContainerLayout& layout() const { return layout_; }

private:
  struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  /// What follows the last frame, up to the index or the end of the file.
  struct Tail {
    Bytes bytes{}; ///< As many of them as could be read again.
    std::uint64_t unexplained = 0;
    std::uint64_t lacking = 0; ///< By how many bytes the file is shorter than it says.
    bool has_index = false;
  };

  [[nodiscard]] std::optional<std::size_t> find_in_index(const Sample& frame) const;
  [[nodiscard]] std::optional<Packet> skipped_entries(std::size_t up_to, std::string cause) const;
  std::uint64_t frames_passed_over(const Sample& frame, bool follows_index);
  [[nodiscard]] std::uint64_t frames_swallowed(const Sample& frame) const;
  std::optional<Packet> loss_in_tail();
  [[nodiscard]] std::uint64_t frames_in_remains(Bytes remains, std::uint64_t bytes) const;
  [[nodiscard]] std::uint64_t frames_seen_in_tail(const Tail& tail) const;
  [[nodiscard]] std::uint64_t chunks_lost_in_tail(const Tail& tail, const AviChunks& chunks) const;
  [[nodiscard]] std::uint64_t packets_lost_in_tail(const Tail& tail) const;
  [[nodiscard]] Packet loss_after_latest(std::uint64_t frames, std::string cause) const;

  [[nodiscard]] std::uint64_t unexplained(std::uint64_t gap_bytes) const;
  [[nodiscard]] std::uint64_t less_padding(std::uint64_t bytes, Bytes gap) const;
  std::vector<std::uint8_t> reread(std::uint64_t begin, std::uint64_t end);
  [[nodiscard]] std::uint64_t frames_in_bytes(std::uint64_t bytes) const;
  [[nodiscard]] std::uint64_t frames_in_time(double ticks) const;
  [[nodiscard]] double usual_size() const;
  [[nodiscard]] double usual_step() const;
  [[nodiscard]] double next_time() const;

  ByteStream& stream_;
  ContainerLayout layout_;
  std::size_t next_entry_ = 0;  ///< Of the index.
  std::uint64_t unlisted_ = 0;  ///< Frames, delivered or lost, since the last that the index lists.
  std::int64_t time_shift_ = 0; ///< For the chunks of an AVI that were not counted.
  bool has_told_loss_ = false;

  std::optional<Sample> latest_;
  std::uint64_t gap_begin_;
  FrameSignature signature_;
  std::deque<double> sizes_; ///< Of the last few frames.
  std::deque<double> steps_; ///< Between their timestamps.

  std::vector<Range> others_;     ///< The other packets since the latest frame.
  std::uint64_t other_bytes_ = 0; ///< In those packets and their headers.
  /// Between those packets, where no frame would fit. Sound that outlasts the video has many.
  std::uint64_t small_gaps_ = 0;
  std::optional<std::int64_t> others_begin_time_;
  std::int64_t others_end_time_ = 0;
};

} // namespace mjpegcl::input
