// What reader.h declares. Part of the input library.
#include "c_api/input.hpp"

using namespace mjpegcl;
using namespace mjpegcl::c_api;

struct mjpegcl_reader {
  Reader reader;
};

namespace {

decltype(mjpegcl_stream_info::frame_rate) ratio_to_c(std::optional<Ratio> ratio) {
  if (!ratio) return {};
  return {ratio->numerator, ratio->denominator};
}

} // namespace

ReaderOptions c_api::reader_options_from_c(const mjpegcl_reader_options* given) {
  if (given == nullptr) return {};
  const mjpegcl_reader_options c = read_sized(given, "options");
  if (c.timeout_ms < 0) refuse("timeout_ms is negative");
  ReaderOptions options{.limits = limits_from_c(c.limits),
                        .silence_libavformat = c.keep_libavformat_log == 0,
                        .track = c.track,
                        .survey_frames = c.survey_frames,
                        .recover = c.recover != 0,
                        .reconnect = c.reconnect != 0,
                        .snapshot_interval = std::chrono::milliseconds{c.snapshot_interval_ms},
                        .webcam = {.size = {c.webcam.width, c.webcam.height}}};
  if (c.webcam.rate_numerator > 0) {
    options.webcam.rate = {c.webcam.rate_numerator, std::max(c.webcam.rate_denominator, 1)};
  }
  if (c.rate_delay_ms != 0) options.rate_delay = std::chrono::milliseconds{c.rate_delay_ms};
  if (c.timeout_ms > 0) options.timeout = std::chrono::milliseconds{c.timeout_ms};
  if (c.interrupted != nullptr) {
    options.interrupted = [c] { return c.interrupted(c.interrupted_user) != 0; };
  }
  return options;
}

void c_api::write_stream_info(const StreamInfo& stream, mjpegcl_stream_info* info) {
  write_sized({.struct_size = 0,
               .frame_rate = ratio_to_c(stream.frame_rate),
               .time_base = ratio_to_c(stream.time_base),
               .pixel_aspect = ratio_to_c(stream.pixel_aspect),
               .rotation = stream.rotation,
               .is_live = stream.is_live ? 1 : 0,
               .frame_count = stream.frame_count.value_or(0),
               .start_time = stream.start_time,
               .duration = stream.duration.value_or(0),
               .track = stream.track,
               .track_count = static_cast<std::int32_t>(stream.tracks.size())},
              info, "info");
}

mjpegcl_result mjpegcl_get_webcam_mode(const char* input, size_t index, mjpegcl_webcam_mode* mode) {
  return guarded([&] {
    const std::vector<WebcamMode> modes = webcam_modes(&required(input, "input"));
    if (index >= modes.size()) return MJPEGCL_END;
    const auto [numerator, denominator] = ratio_to_c(modes[index].rate);
    required(mode, "mode") = {modes[index].size.width, modes[index].size.height, numerator,
                              denominator};
    return MJPEGCL_OK;
  });
}

mjpegcl_result mjpegcl_reader_open(const char* input, const mjpegcl_reader_options* options,
                                   mjpegcl_reader** reader) {
  return guarded([&] {
    mjpegcl_reader*& target = cleared(reader, "reader");
    const std::string name = &required(input, "input");
    target = new mjpegcl_reader{Reader{name, reader_options_from_c(options)}};
  });
}

void mjpegcl_reader_destroy(mjpegcl_reader* reader) {
  delete reader;
}

mjpegcl_result mjpegcl_reader_get_info(const mjpegcl_reader* reader, mjpegcl_stream_info* info) {
  return guarded([&] { write_stream_info(required(reader, "reader").reader.info(), info); });
}

mjpegcl_result mjpegcl_reader_get_track(const mjpegcl_reader* reader, int32_t number,
                                        mjpegcl_track_info* info) {
  return guarded([&] {
    const std::vector<Track>& tracks = required(reader, "reader").reader.info().tracks;
    if (number < 1) refuse("tracks are numbered from 1");
    if (static_cast<std::size_t>(number) > tracks.size()) return MJPEGCL_END;
    const Track& track = tracks[number - 1];
    mjpegcl_track_info result{};
    result.width = track.width;
    result.height = track.height;
    copy_text(track.kind, result.kind);
    copy_text(track.codec, result.codec);
    write_sized(result, info, "info");
    return MJPEGCL_OK;
  });
}

mjpegcl_result mjpegcl_reader_next(mjpegcl_reader* reader, mjpegcl_packet* packet) {
  return guarded([&] {
    Reader& source = required(reader, "reader").reader;
    return hand_out_or(
        MJPEGCL_END, [&] { return source.next(); }, packet);
  });
}

mjpegcl_result mjpegcl_reader_decode(mjpegcl_reader* reader, mjpegcl_decoder* decoder,
                                     const mjpegcl_frame** frame) {
  return guarded([&] {
    const mjpegcl_frame*& target = cleared(frame, "frame");
    Reader& source = required(reader, "reader").reader;
    return hand_out_or(MJPEGCL_END, source.decode(required(decoder, "decoder").decoder), target);
  });
}
