#include "input/muxer.hpp"

extern "C" {
#include <libavcodec/codec_desc.h>
#include <libavformat/avformat.h>
}

#include <cstring>
#include <fstream>

namespace mjpegcl::test {
namespace {

constexpr int sample_rate = 8000;

void require(int result) {
  if (result < 0) throw std::runtime_error{"muxing failed: " + std::to_string(result)};
}

void add_audio(AVFormatContext* container) {
  AVCodecParameters& codec = *avformat_new_stream(container, nullptr)->codecpar;
  codec.codec_type = AVMEDIA_TYPE_AUDIO;
  codec.codec_id = AV_CODEC_ID_PCM_S16LE;
  codec.sample_rate = sample_rate;
  codec.block_align = 2;
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(59, 27, 100)
  av_channel_layout_default(&codec.ch_layout, 1);
#else
  codec.channels = 1;
#endif
}

AVStream* add_video(AVFormatContext* container, const Movie& movie) {
  AVStream* stream = avformat_new_stream(container, nullptr);
  stream->avg_frame_rate = {movie.rate.numerator, movie.rate.denominator};
  stream->time_base = av_inv_q(stream->avg_frame_rate);
  AVCodecParameters& codec = *stream->codecpar;
  codec.codec_type = AVMEDIA_TYPE_VIDEO;
  codec.codec_id = avcodec_descriptor_get_by_name(movie.codec)->id;
  codec.width = movie.width;
  codec.height = movie.height;
  if (const auto aspect = movie.pixel_aspect)
    stream->sample_aspect_ratio =
        codec.sample_aspect_ratio = {aspect->numerator, aspect->denominator};
  if (movie.is_bt709) codec.color_space = AVCOL_SPC_BT709;
  if (movie.field_order)
    codec.field_order = movie.field_order == FieldOrder::top_first ? AV_FIELD_TT : AV_FIELD_BB;
  if (!movie.codec_data.empty()) {
    codec.extradata_size = static_cast<int>(movie.codec_data.size());
    codec.extradata =
        static_cast<std::uint8_t*>(av_mallocz(codec.extradata_size + AV_INPUT_BUFFER_PADDING_SIZE));
    std::ranges::copy(movie.codec_data, codec.extradata);
  }
  return stream;
}

void write_packet(AVFormatContext* container, const AVStream& stream, std::string_view bytes,
                  std::int64_t frame, AVRational period) {
  AVPacket* packet = av_packet_alloc();
  require(av_new_packet(packet, static_cast<int>(bytes.size())));
  std::memcpy(packet->data, bytes.data(), bytes.size());
  packet->stream_index = stream.index;
  packet->pts = packet->dts = frame;
  packet->duration = 1;
  packet->flags = AV_PKT_FLAG_KEY;
  av_packet_rescale_ts(packet, period, stream.time_base);
  require(av_write_frame(container, packet));
  av_packet_free(&packet);
}

/// The muxers refuse tags that they would not choose.
void retag(const std::string& path, const std::string& tag) {
  std::string file = read_file(path);
  for (const char* usual : {"MJPG", "jpeg"}) {
    for (std::size_t at = 0; (at = file.find(usual, at)) != file.npos;) file.replace(at, 4, tag);
  }
  std::ofstream{path} << file;
}

} // namespace

std::string mux(const std::string& path, const Movie& movie) {
  av_log_set_level(AV_LOG_FATAL);
  AVFormatContext* container = nullptr;
  require(avformat_alloc_output_context2(&container, nullptr, movie.muxer, path.c_str()));
  if (movie.has_audio) add_audio(container);
  const AVStream* video = add_video(container, movie);
  const AVRational period = video->time_base;
  const AVStream* second = movie.second_track.empty() ? nullptr : add_video(container, {});

  AVDictionary* options = nullptr;
  require(av_dict_parse_string(&options, movie.options, "=", ":", 0));
  require(avio_open(&container->pb, path.c_str(), AVIO_FLAG_WRITE));
  require(avformat_write_header(container, &options));
  av_dict_free(&options);
  // Sound that looks like a JPEG, in case a reader takes it for one.
  std::string sound = jpeg();
  sound.resize(2 * av_rescale_q(1, period, {1, sample_rate}));
  for (std::size_t index = 0; index < std::max(movie.packets.size(), movie.second_track.size());
       ++index) {
    const auto frame =
        movie.timestamps.empty() ? static_cast<std::int64_t>(index) : movie.timestamps[index];
    if (movie.has_audio) write_packet(container, *container->streams[0], sound, frame, period);
    if (index < movie.packets.size())
      write_packet(container, *video, movie.packets[index], frame, period);
    if (index < movie.second_track.size())
      write_packet(container, *second, movie.second_track[index], frame,
                   av_inv_q(second->avg_frame_rate));
  }
  require(av_write_trailer(container));
  avio_closep(&container->pb);
  avformat_free_context(container);
  if (!movie.tag.empty()) retag(path, movie.tag);
  return path;
}

} // namespace mjpegcl::test
