#include "input/container_info.hpp"

extern "C" {
#include <libavcodec/codec_desc.h>
#include <libavutil/display.h>
#include <libavutil/parseutils.h>
}

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mjpegcl::input {
namespace {

/// "mov" for "mov,mp4,m4a,...".
std::string_view short_name(const AVFormatContext& container) {
  const std::string_view names = container.iformat->name;
  return names.substr(0, names.find(','));
}

std::optional<Ratio> to_ratio(AVRational value) {
  if (value.num <= 0 || value.den <= 0) return {};
  av_reduce(&value.num, &value.den, value.num, value.den, INT_MAX);
  return Ratio{value.num, value.den};
}

/// A movie states only its average rate, which dropped frames pull below the camera's. This is the
/// average without those gaps. No single step will do: timestamps are rounded, and they jitter.
AVRational movie_rate(AVStream& stream) {
  std::vector<double> steps;
  for (int index = 1; index < avformat_index_get_entries_count(&stream); ++index) {
    const auto before =
        static_cast<double>(avformat_index_get_entry(&stream, index - 1)->timestamp);
    steps.push_back(static_cast<double>(avformat_index_get_entry(&stream, index)->timestamp) -
                    before);
  }
  std::erase_if(steps, [](double step) { return step <= 0; });
  if (steps.empty()) return stream.avg_frame_rate;
  std::ranges::sort(steps);
  const double shortest_gap = 1.75 * steps[(steps.size() - 1) / 2];
  std::erase_if(steps, [&](double step) { return step >= shortest_gap; });

  const auto frames = static_cast<double>(steps.size());
  const double seconds = std::reduce(steps.begin(), steps.end()) * av_q2d(stream.time_base);
  // The stated rate is the rounder number, so it stands if it is right to half a frame.
  if (std::abs(av_q2d(stream.avg_frame_rate) * seconds - frames) < 0.5)
    return stream.avg_frame_rate;
  constexpr int largest_term = 1'000'000;
  return av_d2q(frames / seconds, largest_term);
}

/// Unset unless the index ends where the file does: one of the two may be unfinished.
std::optional<std::uint64_t> count_in_index(const AVFormatContext& container, AVStream& stream) {
  const int entries = avformat_index_get_entries_count(&stream);
  if (entries == 0 || container.pb == nullptr || short_name(container) == "matroska") return {};
  const AVIndexEntry& last = *avformat_index_get_entry(&stream, entries - 1);
  const std::int64_t size = avio_size(container.pb);
  if (last.pos > size - last.size || last.pos + last.size < size - size / 100) return {};
  std::uint64_t count = 0;
  for (int index = 0; index < entries; ++index)
    count += (avformat_index_get_entry(&stream, index)->flags & AVINDEX_DISCARD_FRAME) == 0 ? 1 : 0;
  return count;
}

int rotation_of(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 16, 100)
  const AVPacketSideData* side_data =
      av_packet_side_data_get(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data,
                              AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* matrix = side_data != nullptr ? side_data->data : nullptr;
#else
  const std::uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  if (matrix == nullptr) return 0;
  const double angle = av_display_rotation_get(reinterpret_cast<const std::int32_t*>(matrix));
  return std::isnan(angle) ? 0 : static_cast<int>((360 - std::lround(angle)) % 360);
}

/// In chunks, empty ones too. Zero if it is not stated.
std::int64_t avi_length(const AVStream& stream) {
  constexpr std::int64_t placeholder = 1 << 30; // FFmpeg's, in an AVI that it writes to a pipe.
  return stream.nb_frames < placeholder ? stream.nb_frames : 0;
}

/// In the stream's time base. Zero if the video's own length is not stated.
double matroska_end(const AVFormatContext& container, const AVStream& stream) {
  std::int64_t microseconds = container.nb_streams == 1 ? container.duration : 0;
  if (const AVDictionaryEntry* tag = av_dict_get(stream.metadata, "DURATION", nullptr, 0)) {
    // Tools copy the tag from their input, so it holds only where the whole file is that long.
    if (av_parse_time(&microseconds, tag->value, 1) < 0 || microseconds > container.duration)
      return 0;
  }
  return std::max(static_cast<double>(microseconds), 0.0) / AV_TIME_BASE / av_q2d(stream.time_base);
}

} // namespace

AVStream& find_video(const AVFormatContext& container, const std::string& name) {
  const AVCodecParameters* other = nullptr;
  for (AVStream* stream : std::span{container.streams, container.nb_streams}) {
    const bool is_cover = (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO || is_cover) continue;
    if (stream->codecpar->codec_id == AV_CODEC_ID_MJPEG) return *stream;
    if (other == nullptr) other = stream->codecpar;
  }
  if (other == nullptr) throw Error{ErrorCode::unsupported, name + ": no video in it"};

  std::string codec(AV_FOURCC_MAX_STRING_SIZE, '\0');
  codec = av_fourcc_make_string(codec.data(), other->codec_tag);
  if (const AVCodecDescriptor* known = avcodec_descriptor_get(other->codec_id))
    codec = known->name + (known->long_name ? " (" + std::string{known->long_name} + ")" : "");
  if (other->codec_id == AV_CODEC_ID_MJPEGB) codec = "Motion JPEG B (mjpegb)";
  throw Error{ErrorCode::unsupported,
              name + ": the video is " + codec + ", which is not supported"};
}

Track track_of(const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  std::string tag(AV_FOURCC_MAX_STRING_SIZE, '\0');
  Track track{.tag = av_fourcc_make_string(tag.data(), codec.codec_tag),
              .height = codec.height,
              .codec_data = {codec.extradata, static_cast<std::size_t>(codec.extradata_size)}};
  if (codec.field_order != AV_FIELD_UNKNOWN) {
    track.stored_order =
        codec.field_order == AV_FIELD_BB ? FieldOrder::bottom_first : FieldOrder::top_first;
  }
  return track;
}

void describe_stream(const AVFormatContext& container, AVStream& stream, StreamInfo& info) {
  info.container = short_name(container);
  info.time_base = to_ratio(stream.time_base).value_or(Ratio{});
  info.frame_rate = to_ratio(info.container == "mov" ? movie_rate(stream) : stream.avg_frame_rate);
  info.pixel_aspect = to_ratio(stream.sample_aspect_ratio);
  if (!info.pixel_aspect) info.pixel_aspect = to_ratio(stream.codecpar->sample_aspect_ratio);
  info.frame_count = count_in_index(container, stream);
  if (info.container == "avi" && avformat_index_get_entries_count(&stream) != 0)
    info.duration = avi_length(stream);
  info.rotation = rotation_of(stream);
  switch (stream.codecpar->field_order) {
  case AV_FIELD_TT:
  case AV_FIELD_TB: info.field_order = FieldOrder::top_first; break;
  case AV_FIELD_BB:
  case AV_FIELD_BT: info.field_order = FieldOrder::bottom_first; break;
  default: break;
  }
}

Tally::Tally(const AVFormatContext& container, const AVStream& stream) {
  const std::string_view kind = short_name(container);
  if (kind == "matroska") stated_end_ = matroska_end(container, stream);
  if (kind == "avi") stated_end_ = static_cast<double>(avi_length(stream));
  if (kind == "avi" || kind == "mov") listed_ = avformat_index_get_entries_count(&stream);
}

void Tally::count(std::int64_t timestamp) {
  const auto time = static_cast<double>(timestamp);
  if (counted_++ != 0) longest_step_ = std::max(longest_step_, time - latest_);
  latest_ = time;
}

std::uint64_t Tally::missing() const {
  if (listed_ >= counted_) return listed_ - counted_;
  if (stated_end_ == 0 || longest_step_ == 0) return 0;
  // The last frame may last as long as any other did.
  const double frames = std::round((stated_end_ - latest_) / longest_step_) - 1;
  return static_cast<std::uint64_t>(std::clamp<double>(frames, 0, INT_MAX));
}

} // namespace mjpegcl::input
