#include "input/container/description.hpp"

#include "input/container/stray_bytes.hpp"
#include "jpeg/markers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace mjpegcl::input {
namespace {

using namespace std::string_view_literals;

std::optional<Ratio> to_ratio(AVRational value) {
  if (value.num <= 0 || value.den <= 0) return {};
  av_reduce(&value.num, &value.den, value.num, value.den, INT_MAX);
  return Ratio{value.num, value.den};
}

/// Returns the matrix that maps the stored picture to the displayed one (ISO 14496-12, 6.2.2), or
/// null if there is none.
const std::int32_t* display_matrix(const AVStream& stream) {
#if MJPEGCL_HAS_CODED_SIDE_DATA
  const AVPacketSideData* side_data =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* matrix = side_data != nullptr ? side_data->data : nullptr;
#else
  const std::uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  return reinterpret_cast<const std::int32_t*>(matrix);
}

int rotation_of(const std::int32_t* matrix) {
  const double angle = matrix != nullptr ? av_display_rotation_get(matrix) : 0;
  return std::isnan(angle) ? 0 : static_cast<int>((360 - std::lround(angle)) % 360);
}

/// A rotation that is not a multiple of 90 degrees is ignored.
Orientation orientation_of(const std::int32_t* matrix) {
  using enum Orientation;
  if (matrix == nullptr) return none;
  // The point (x, y) is shown at (a x + c y, b x + d y).
  const std::int32_t a = matrix[0];
  const std::int32_t b = matrix[1];
  const std::int32_t c = matrix[3];
  const std::int32_t d = matrix[4];
  if (b == 0 && c == 0) return a < 0 ? (d < 0 ? rotate_180 : mirror) : (d < 0 ? flip : none);
  if (a != 0 || d != 0) return none;
  return b < 0 ? (c < 0 ? transverse : rotate_270) : (c < 0 ? rotate_90 : transpose);
}

ColorMatrix matrix_of(const AVStream& video) {
  return video.codecpar->color_space == AVCOL_SPC_BT709 ? ColorMatrix::bt709 : ColorMatrix::bt601;
}

/// Returns `ticks` if it is positive and small enough to compute with.
std::optional<std::int64_t> if_stated(std::int64_t ticks) {
  return ticks > 0 && ticks <= latest_timestamp ? std::optional{ticks} : std::nullopt;
}

/// When the longest track ends, in the video's time base.
std::optional<std::int64_t> container_end(const Demuxer& demuxer, const AVStream& video) {
  if (demuxer.kind() == "avi") {
    // FFmpeg states this frame count in an AVI that it writes to a pipe.
    constexpr std::int64_t placeholder = 1 << 30;
    return video.nb_frames < placeholder ? if_stated(video.nb_frames) : std::nullopt;
  }
  if (video.duration > 0) return if_stated(video.duration);
  const std::int64_t microseconds = std::max<std::int64_t>(demuxer.container().duration, 0);
  return if_stated(av_rescale_q(microseconds, {1, AV_TIME_BASE}, video.time_base));
}

/// When the video itself ends.
std::optional<std::int64_t> video_end(const Demuxer& demuxer, const AVStream& video) {
  if (demuxer.kind() == "avi" || demuxer.kind() == "mov" || demuxer.tracks().size() == 1)
    return container_end(demuxer, video);
  if (demuxer.kind() != "matroska") return {};
  // A Matroska track may have a DURATION tag. Tools copy that tag from their input, so it is
  // trusted only if the whole file lasts at least that long.
  const AVDictionaryEntry* tag = av_dict_get(video.metadata, "DURATION", nullptr, 0);
  std::int64_t microseconds = 0;
  if (tag == nullptr || av_parse_time(&microseconds, tag->value, 1) < 0 ||
      microseconds > demuxer.container().duration) {
    return {};
  }
  return if_stated(av_rescale_q(microseconds, {1, AV_TIME_BASE}, video.time_base));
}

/// Returns the file size that the header states, or zero if it states none. libavformat does not
/// expose it. Unlike the duration, the size distinguishes a truncated file from one whose last
/// frame is shown for a long time.
std::uint64_t stated_size(const Demuxer& demuxer) {
  constexpr std::uint64_t head_bytes = 4096;
  const auto head = demuxer.stream().reread(0, std::min(head_bytes, demuxer.header_end()));
  const std::string_view text = jpeg::as_text(head);
  if (demuxer.kind() == "asf") {
    constexpr std::size_t file_size_at = 40; // In the File Properties Object.
    const std::size_t at = text.find("\xA1\xDC\xAB\x8C\x47\xA9\xCF\x11");
    const bool is_there = at != text.npos && at + file_size_at + 8 <= head.size();
    return is_there ? AV_RL64(&head[at + file_size_at]) : 0;
  }
  constexpr auto segment_id = "\x18\x53\x80\x67"sv;
  const std::size_t id_at = demuxer.kind() == "matroska" ? text.find(segment_id) : text.npos;
  const std::size_t at = id_at + segment_id.size();
  if (id_at == text.npos || at + 8 > head.size() || head[at] == 0) return 0;
  // RFC 8794, 4 and 6.2: leading zeros give the size's width in bytes, and all ones mean unknown.
  const int width = std::countl_zero(head[at]) + 1;
  const std::uint64_t unknown = (std::uint64_t{1} << 7 * width) - 1;
  const std::uint64_t size = AV_RB64(&head[at]) >> (64 - 8 * width) & unknown;
  return size == unknown ? 0 : at + width + size;
}

/// Returns the first bytes of the index that follows the last packet in a finished file.
std::string_view index_signature(std::string_view kind) {
  if (kind == "avi") return "idx1";
  if (kind == "mov") return "mfra";
  if (kind == "matroska") return "\x1C\x53\xBB\x6B"; // Cues.
  if (kind == "asf") return "\x90\x08\x00\x33\xB1\xE5\xCF\x11"sv;
  return kind == "nut" ? "NX\xDD\x67\x2F\x23\xE6\x4E" : "";
}

} // namespace

TrackHeader header_of(const AVStream& video) {
  const AVCodecParameters& codec = *video.codecpar;
  std::string fourcc(AV_FOURCC_MAX_STRING_SIZE, '\0');
  TrackHeader header{
      .fourcc = av_fourcc_make_string(fourcc.data(), codec.codec_tag),
      .height = codec.height,
      .codec_data = {codec.extradata, static_cast<std::size_t>(codec.extradata_size)}};
  if (codec.field_order != AV_FIELD_UNKNOWN) {
    header.field_order =
        codec.field_order == AV_FIELD_BB ? FieldOrder::bottom_first : FieldOrder::top_first;
  }
  return header;
}

void tag_packet(const AVStream& video, Packet& packet) {
  packet.orientation = orientation_of(display_matrix(video));
  packet.matrix = matrix_of(video);
  packet.has_fourcc = video.codecpar->codec_tag != 0;
}

std::vector<IndexEntry> copy_index(const Demuxer& demuxer, AVStream& video) {
  // The other containers' indexes list only some frames, as seek points.
  if (demuxer.kind() != "avi" && demuxer.kind() != "mov") return {};
  const std::uint64_t header_bytes = demuxer.kind() == "avi" ? avi_chunk_header_bytes : 0;
  std::vector<IndexEntry> index;
  for (const AVIndexEntry& entry : index_of(video)) {
    if ((entry.flags & AVINDEX_DISCARD_FRAME) != 0 || entry.size <= 0) continue;
    index.push_back({entry.pos + header_bytes, static_cast<std::uint64_t>(entry.size),
                     bounded_timestamp(entry.timestamp)});
  }
  return index;
}

bool is_whole(std::span<const IndexEntry> index, const Demuxer& demuxer) {
  const std::uint64_t size = demuxer.stream().size().value_or(0);
  if (index.empty() || index.back().offset > size) return false;
  const std::uint64_t end = index.back().offset + index.back().size;
  // An AVI's own index follows its last frame, and the last 1% of the file is allowed for that.
  return end <= size && (demuxer.kind() == "mov" || end >= size - size / 100);
}

ContainerLayout layout_of(const Demuxer& demuxer, const AVStream& video,
                          std::vector<IndexEntry> index) {
  using Framing = ContainerLayout::Framing;
  ContainerLayout layout{.end_time = container_end(demuxer, video),
                         .stated_size = stated_size(demuxer),
                         .padding = demuxer.container().packet_size,
                         .index_signature = index_signature(demuxer.kind())};
  if (const auto rate = to_ratio(video.avg_frame_rate))
    layout.stated_step = 1 / rate->value() / av_q2d(video.time_base);
  if (demuxer.kind() == "avi") layout.framing = Framing::counted_chunks;
  // Only for these two does the header's end show where the frames begin. The other demuxers may
  // skip damaged frames while they look for it.
  if (demuxer.kind() == "avi" || demuxer.kind() == "asf") layout.data_begin = demuxer.header_end();
  // The header of a fragmented movie counts no frames, or only those of the first fragment.
  const auto listed = static_cast<std::int64_t>(index.size());
  if (demuxer.kind() == "mov" && video.nb_frames > 0 && video.nb_frames >= listed) {
    layout.framing = Framing::index_only;
    // The index lists every frame, so the end time is not needed.
    if (video.nb_frames == listed) layout.end_time.reset();
  }
  layout.index = std::move(index);
  return layout;
}

void describe_track(const Demuxer& demuxer, const AVStream& video, std::int64_t first_timestamp,
                    StreamInfo& info) {
  info.container = demuxer.kind();
  info.is_live = !demuxer.stream().size();
  info.track = video.index + 1;
  info.time_base = to_ratio(video.time_base).value_or(Ratio{});
  // A movie states no rate. What libavformat gives for one is only the mean.
  if (demuxer.kind() != "mov") info.frame_rate = to_ratio(video.avg_frame_rate);
  info.start_time = demuxer.kind() == "avi" ? 0 : first_timestamp;
  if (const auto end = video_end(demuxer, video)) {
    // A movie states how long its track lasts, and the others when it ends.
    info.duration = if_stated(demuxer.kind() == "mov" ? *end : *end - info.start_time);
  }
  info.pixel_aspect = to_ratio(video.sample_aspect_ratio);
  if (!info.pixel_aspect) info.pixel_aspect = to_ratio(video.codecpar->sample_aspect_ratio);
  info.rotation = rotation_of(display_matrix(video));
  info.matrix = matrix_of(video);
  switch (video.codecpar->field_order) {
  case AV_FIELD_TT:
  case AV_FIELD_TB: info.field_order = FieldOrder::top_first; break;
  case AV_FIELD_BB:
  case AV_FIELD_BT: info.field_order = FieldOrder::bottom_first; break;
  default: break;
  }
}

} // namespace mjpegcl::input
