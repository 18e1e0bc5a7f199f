#include "input/container/description.hpp"
#include "input/container/loss_detector.hpp"
#include "input/container/tracks.hpp"
#include "input/source.hpp"

#include <utility>

namespace mjpegcl::input {
namespace {

using Indexes = std::vector<std::vector<IndexEntry>>;

/// Copies the index of every JPEG track, since it is not yet known which one is the video. In an
/// AVI, the other tracks' indexes are needed too.
Indexes copy_indexes(const Demuxer& demuxer) {
  Indexes indexes;
  for (AVStream* track : demuxer.tracks()) {
    const bool is_needed =
        track->codecpar->codec_id == AV_CODEC_ID_MJPEG || demuxer.kind() == "avi";
    indexes.push_back(is_needed ? copy_index(demuxer, *track) : std::vector<IndexEntry>{});
  }
  return indexes;
}

ContainerLayout layout_among_tracks(const Demuxer& demuxer, const AVStream& video,
                                    Indexes indexes) {
  indexes.resize(demuxer.tracks().size());
  ContainerLayout layout = layout_of(demuxer, video, std::exchange(indexes[video.index], {}));
  if (layout.framing != ContainerLayout::Framing::counted_chunks) return layout;
  for (const std::vector<IndexEntry>& index : indexes) {
    layout.other_chunks.insert(layout.other_chunks.end(), index.begin(), index.end());
  }
  std::ranges::sort(layout.other_chunks, {}, &IndexEntry::offset);
  return layout;
}

OtherPacket kind_of_packets(const AVStream& track) {
  if ((track.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) return OtherPacket::cover;
  return track.codecpar->codec_type == AVMEDIA_TYPE_VIDEO ? OtherPacket::video
                                                          : OtherPacket::sound_or_data;
}

class ContainerSource final : public Source {
public:
  ContainerSource(std::unique_ptr<ByteStream> stream, const Format& format,
                  const ReaderOptions& options)
      : demuxer_{std::move(stream), format, options} {
    auto indexes = copy_indexes(demuxer_);
    TrackChoice choice = choose_track(demuxer_, options.track);
    video_ = &choice.video;
    tracks_ = std::move(choice.all);
    losses_.emplace(demuxer_.stream(), layout_among_tracks(demuxer_, *video_, std::move(indexes)));
    parser_ = StreamParser{header_of(*video_), options.field_order, options.limits};
    choose_what_to_read();
    preview_first_frames();
    demuxer_.read_ahead(losses_->layout().index, options);
  }

  std::optional<Packet> next() override {
    while (ready_.empty() && !has_ended_) read_on();
    if (ready_.empty()) return {};
    Packet packet = std::move(ready_.front());
    ready_.pop_front();
    if (!first_timestamp_) first_timestamp_ = packet.timestamp;
    return packet;
  }

  void describe(StreamInfo& info) const override {
    describe_track(demuxer_, *video_, first_timestamp_.value_or(0), info);
    info.tracks = tracks_;
  }

  [[nodiscard]] std::vector<std::int64_t> indexed_timestamps() const override {
    const std::vector<IndexEntry>& index = losses_->layout().index;
    std::vector<std::int64_t> timestamps(is_whole(index, demuxer_) ? index.size() : 0);
    for (std::size_t number = 0; number < timestamps.size(); ++number)
      timestamps[number] = index[number].timestamp;
    return timestamps;
  }

private:
  [[nodiscard]] bool is_index_only() const {
    return losses_->layout().framing == ContainerLayout::Framing::index_only;
  }

  /// The other tracks are skipped only if the index alone defines the video. Otherwise they are
  /// read too, because their packets account for the gaps between the video's.
  void choose_what_to_read() {
    if (is_index_only()) {
      for (AVStream* track : demuxer_.tracks()) {
        if (track != video_) track->discard = AVDISCARD_ALL;
      }
    } else if (demuxer_.kind() == "mov") {
      // If its input cannot seek, libavformat reads a fragmented movie in file order instead of
      // time order.
      demuxer_.container().pb->seekable = 0;
    }
  }

  void preview_first_frames() {
    constexpr std::size_t most_packets = 256; // This counts the packets of all tracks.
    for (std::size_t count = 0; count < most_packets; ++count) {
      const Demuxed* ahead = demuxer_.peek(count);
      if (ahead == nullptr) return;
      if (ahead->packet->stream_index == video_->index && !parser_.preview(ahead->data)) return;
    }
  }

  void read_on() {
    const std::optional<Demuxed> read = demuxer_.read();
    if (!read) return finish();
    const AVPacket& packet = *read->packet;
    const AVStream& track = *demuxer_.tracks()[packet.stream_index];
    LocatedPacket located{{.data = read->data, .owner = read->owner, .tag = read->begin},
                          read->end};
    const std::int64_t stated_time = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;

    // A frame that an edit list cuts out is no part of the video. In a fragmented movie, the same
    // flag only means that the fragments' times overlap.
    const bool is_edited_out = (packet.flags & AV_PKT_FLAG_DISCARD) != 0 && is_index_only();
    if (&track != video_ || is_edited_out) {
      const auto in_video_ticks = [&](std::int64_t ticks) {
        return bounded_timestamp(av_rescale_q(ticks, track.time_base, video_->time_base));
      };
      const std::int64_t begin = stated_time != AV_NOPTS_VALUE ? in_video_ticks(stated_time) : 0;
      located.packet.timestamp = begin;
      return losses_->take_other(located, begin + in_video_ticks(packet.duration),
                                 kind_of_packets(track));
    }
    if (stated_time != AV_NOPTS_VALUE) latest_timestamp_ = bounded_timestamp(stated_time);
    located.packet.timestamp = latest_timestamp_;
    tag_packet(*video_, located.packet);
    const bool is_frame = parser_.complete(located.packet);
    if (auto loss = losses_->take_frame(located)) ready_.push_back(std::move(*loss));
    if (is_frame) ready_.push_back(std::move(located.packet));
  }

  void finish() {
    has_ended_ = true;
    if (!first_timestamp_ && !losses_->layout().index.empty()) {
      const ByteStream& stream = demuxer_.stream();
      throw Error{ErrorCode::invalid_data,
                  stream.name() + ": it lists frames but holds none" +
                      (stream.size() ? "; it is cut short, or refers to other files"
                                     : "; a movie with its index at the end cannot be read from a "
                                       "pipe, or from a server that sends no ranges")};
    }
    if (auto loss = losses_->finish()) ready_.push_back(std::move(*loss));
  }

  Demuxer demuxer_;
  AVStream* video_ = nullptr;
  std::vector<Track> tracks_;
  std::optional<LossDetector> losses_;
  StreamParser parser_;

  std::deque<Packet> ready_;
  std::optional<std::int64_t> first_timestamp_;
  std::int64_t latest_timestamp_ = 0;
  bool has_ended_ = false;
};

} // namespace

std::unique_ptr<Source> open_container(std::unique_ptr<ByteStream> stream, const Format& format,
                                       const ReaderOptions& options) {
  return std::make_unique<ContainerSource>(std::move(stream), format, options);
}

} // namespace mjpegcl::input
