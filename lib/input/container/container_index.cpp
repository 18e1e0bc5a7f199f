// Finds frames by a container's own index, where that lists them all.
#include "input/clip/frame_index.hpp"
#include "input/container/description.hpp"
#include "input/container/stray_bytes.hpp"
#include "input/container/tracks.hpp"
#include "input/source.hpp"

#include <algorithm>
#include <filesystem>

namespace mjpegcl::input {
namespace {

/// Whether an AVI's index has an entry for every chunk that the header counts, each in its own
/// place.
bool lists_every_chunk(const ContainerLayout& layout) {
  const auto overlaps = [](const IndexEntry& entry, const IndexEntry& next) {
    return entry.offset + entry.size > next.offset;
  };
  return layout.index.back().timestamp + 1 == layout.end_time &&
         std::ranges::adjacent_find(layout.index, overlaps) == layout.index.end();
}

/// Whether a movie's index reaches the end of its track. An edit that begins inside a frame leaves
/// the track up to one frame longer than its index. So the last entry may begin two steps before
/// the end, and half a step more is tolerated.
bool lists_whole_movie(const ContainerLayout& layout) {
  const auto last = static_cast<double>(layout.index.back().timestamp);
  return layout.framing == ContainerLayout::Framing::index_only &&
         last + 2.5 * layout.stated_step >= static_cast<double>(layout.end_time.value_or(0));
}

class ContainerIndex final : public FrameIndex {
public:
  ContainerIndex(const std::string& path, const Format& format, const ReaderOptions& options)
      : file_{path, options}, demuxer_{std::make_unique<FileStream>(path, options), format,
                                       options},
        tracks_{choose_track(demuxer_, options.track)},
        most_bytes_{options.limits.max_packet_bytes}, parser_{header_of(video()),
                                                              options.field_order, options.limits} {
    tag_packet(video(), packet_template_);
  }

  /// Returns false if the index cannot be relied on.
  bool load() {
    if (!(is_matroska() ? load_cues() : load_table())) return false;
    // The first frames show whether packets hold fields. Each of them must have its own
    // quantisation tables, because an index cannot say which earlier frame's tables apply.
    constexpr std::size_t most_previews = 4;
    bool wants_more = true;
    for (std::size_t number = 0; number < std::min(entries_.size(), most_previews) && wants_more;
         ++number) {
      const std::optional<Packet> packet = read(number);
      if (!packet) return false;
      wants_more = parser_.preview(packet->data);
    }
    first_ = read(0).value();
    return true;
  }

  void describe(StreamInfo& info, const ReaderOptions& options) const {
    info.name = file_.name();
    describe_track(demuxer_, video(), entries_.front().timestamp, info);
    info.tracks = tracks_.all;
    describe_by_first_packet(first_, options, info);
  }

  bool has_frame(std::uint64_t number) override { return number < entries_.size(); }
  [[nodiscard]] std::uint64_t known_frames() const override { return entries_.size(); }
  [[nodiscard]] std::int64_t timestamp(std::uint64_t number) const override {
    return entries_[number].timestamp;
  }

  std::optional<Packet> read(std::uint64_t number) override {
    const IndexEntry& entry = entries_[number];
    Packet packet = packet_template_;
    packet.timestamp = entry.timestamp;
    if (!(is_matroska() ? demux(packet) : read_listed_bytes(entry, packet))) return std::nullopt;
    if (lacks_quantization_tables(packet.data)) return std::nullopt;
    StreamParser parser = parser_;
    return parser.complete(packet) ? std::optional{std::move(packet)} : std::nullopt;
  }

private:
  [[nodiscard]] AVStream& video() const { return tracks_.video; }
  [[nodiscard]] bool is_matroska() const { return demuxer_.kind() == "matroska"; }

  bool load_table() {
    ContainerLayout layout = layout_of(demuxer_, video(), copy_index(demuxer_, video()));
    const auto lies_in_file = [&](const IndexEntry& entry) {
      return entry.offset + entry.size <= file_.size();
    };
    if (layout.index.empty() || !std::ranges::all_of(layout.index, lies_in_file)) return false;
    const bool is_reliable =
        demuxer_.kind() == "avi" ? lists_every_chunk(layout) : lists_whole_movie(layout);
    entries_ = std::move(layout.index);
    return is_reliable;
  }

  /// Matroska's cues need not list every frame. They are trusted if they list the first few frames
  /// and reach the end of the file. Cues must also be more than one tick apart, because two frames
  /// in the same tick would share a cue.
  bool load_cues() {
    constexpr std::size_t checked_frames = 3;
    std::vector<std::int64_t> first_times;
    while (first_times.size() < checked_frames) {
      const std::optional<Demuxed> frame = next_frame();
      if (!frame) return false;
      first_times.push_back(frame->packet->pts);
    }
    demuxer_.seek(video(), first_times.front()); // This makes libavformat read the cues.
    for (const AVIndexEntry& cue : index_of(video())) {
      entries_.push_back({.timestamp = bounded_timestamp(cue.timestamp)});
    }
    if (entries_.size() <= checked_frames) return false;

    std::vector<std::int64_t> steps;
    for (std::size_t number = 1; number < entries_.size(); ++number) {
      steps.push_back(entries_[number].timestamp - entries_[number - 1].timestamp);
    }
    const ContainerLayout layout = layout_of(demuxer_, video(), {});
    const std::int64_t end = layout.end_time.value_or(latest_timestamp);
    const double seconds_left =
        static_cast<double>(end - entries_.back().timestamp - steps.back()) *
        av_q2d(video().time_base);
    const double most_seconds_left =
        demuxer_.tracks().size() > 1 ? 1 : 0.002; // Sound may last longer.
    return std::ranges::equal(first_times, std::span{entries_}.first(checked_frames), {}, {},
                              &IndexEntry::timestamp) &&
           std::ranges::min(steps) > 1 && seconds_left < most_seconds_left &&
           layout.stated_size == file_.size();
  }

  std::optional<Demuxed> next_frame() {
    std::optional<Demuxed> next = demuxer_.read();
    while (next && next->packet->stream_index != video().index) next = demuxer_.read();
    return next;
  }

  /// Seeks to `packet.timestamp`, and fills in the packet's bytes. Returns false if no frame has
  /// that timestamp.
  bool demux(Packet& packet) {
    const std::scoped_lock lock{demuxer_mutex_};
    demuxer_.seek(video(), packet.timestamp);
    std::optional<Demuxed> frame = next_frame();
    while (frame && frame->packet->pts < packet.timestamp) frame = next_frame();
    if (!frame || frame->packet->pts != packet.timestamp) return false;
    packet.data = frame->data;
    packet.owner = frame->owner;
    packet.tag = frame->begin;
    return true;
  }

  /// Reads the bytes that `entry` lists. In an AVI, the size in the chunk's own header must agree
  /// with the index.
  bool read_listed_bytes(const IndexEntry& entry, Packet& packet) const {
    if (entry.size > most_bytes_) return false;
    const std::size_t header = demuxer_.kind() == "avi" ? avi_chunk_header_bytes : 0;
    memory_->read(file_, entry.offset - header, header + entry.size, packet);
    if (packet.data.size() != header + entry.size) return false;
    if (header > 0 && AV_RL32(&packet.data[4]) != entry.size) return false;
    packet.data = packet.data.subspan(header);
    packet.tag = entry.offset;
    return true;
  }

  FileStream file_;
  std::mutex demuxer_mutex_;
  Demuxer demuxer_;
  TrackChoice tracks_;
  std::size_t most_bytes_;
  StreamParser parser_;    ///< The parser's state after it has seen the first frames.
  Packet packet_template_; ///< Holds the properties that all of the track's packets share.
  Packet first_;
  std::vector<IndexEntry> entries_;
  std::shared_ptr<PacketMemory> memory_ = std::make_shared<PacketMemory>();
};

} // namespace

std::unique_ptr<FrameIndex> open_container_index(const std::string& path,
                                                 const ReaderOptions& options, StreamInfo& info) {
  std::error_code told_on_opening;
  if (!std::filesystem::is_regular_file(path, told_on_opening)) return nullptr;
  FileStream file{path, options};
  const std::optional<Format> format = sniff(file);
  const std::string_view kind = format && format->demuxer != nullptr ? format->demuxer : "";
  if (kind != "avi" && kind != "mov" && kind != "matroska") return nullptr;
  auto index = std::make_unique<ContainerIndex>(path, *format, options);
  if (!index->load()) return nullptr;
  index->describe(info, options);
  info.files = {path};
  return index;
}

} // namespace mjpegcl::input
