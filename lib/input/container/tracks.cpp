#include "input/container/tracks.hpp"

#include <algorithm>
#include <map>

namespace mjpegcl::input {
namespace {

/// How much is read ahead at most to find a track, or its second frame.
constexpr std::size_t longest_search = std::size_t{16} << 20;

bool is_attached_picture(const AVStream& track) {
  return (track.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
}

bool is_video(const AVStream* track) {
  return track->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !is_attached_picture(*track);
}

bool is_jpeg(const AVStream& track) {
  return track.codecpar->codec_id == AV_CODEC_ID_MJPEG;
}

/// Shows the first packets to `visit` until it returns true.
template <typename Visit>
void search_ahead(Demuxer& demuxer, const Visit& visit) {
  std::size_t bytes = 0;
  for (std::size_t count = 0; bytes < longest_search; ++count) {
    const Demuxed* next = demuxer.peek(count);
    if (next == nullptr || visit(*next->packet)) return;
    bytes += sizeof(AVPacket) + next->data.size();
  }
}

/// Some programs store a cover picture as a video track of one frame. Such a track is taken for a
/// cover if another video track has more frames, or if the audio goes on for over a second.
bool is_cover_as_track(Demuxer& demuxer, const AVStream& candidate) {
  if (demuxer.tracks().size() == 1 || candidate.nb_frames > 1) return false;
  std::map<int, int> frames;
  std::map<int, std::int64_t> first_timestamps;
  bool others_go_on = false;
  search_ahead(demuxer, [&](const AVPacket& packet) {
    const AVStream* track = demuxer.tracks()[packet.stream_index];
    const int count = ++frames[track->index];
    if (track == &candidate) return count > 1;
    const std::int64_t first = first_timestamps.try_emplace(track->index, packet.pts).first->second;
    const double seconds = av_sat_sub64(packet.pts, first) * av_q2d(track->time_base);
    others_go_on |= is_video(track) ? count > 1 : seconds > 1;
    return false;
  });
  return frames[candidate.index] == 1 && others_go_on;
}

std::string codec_title(const AVCodecParameters& codec) {
  if (codec.codec_id == AV_CODEC_ID_MJPEGB) return "Motion JPEG B (mjpegb)";
  if (const AVCodecDescriptor* known = avcodec_descriptor_get(codec.codec_id))
    return known->name + (known->long_name ? " (" + std::string{known->long_name} + ")" : "");
  std::string fourcc(AV_FOURCC_MAX_STRING_SIZE, '\0');
  return av_fourcc_make_string(fourcc.data(), codec.codec_tag);
}

Track describe(const AVStream& track) {
  const AVCodecParameters& codec = *track.codecpar;
  const char* kind =
      is_attached_picture(track) ? "cover" : av_get_media_type_string(codec.codec_type);
  return {track.index + 1, kind != nullptr ? kind : "data", avcodec_get_name(codec.codec_id),
          codec.width, codec.height};
}

AVStream& numbered_track(const Demuxer& demuxer, int number) {
  const auto tracks = demuxer.tracks();
  const std::string track = demuxer.stream().name() + ": track " + std::to_string(number);
  if (number < 1 || static_cast<std::size_t>(number) > tracks.size()) {
    throw Error{ErrorCode::invalid_argument,
                track + " is not there; they are numbered 1 to " + std::to_string(tracks.size())};
  }
  AVStream& chosen = *tracks[number - 1];
  if (is_jpeg(chosen)) return chosen;
  throw Error{ErrorCode::unsupported,
              track + " is " + codec_title(*chosen.codecpar) + ", which is not supported"};
}

[[noreturn]] void refuse(const Demuxer& demuxer, std::span<const Track> tracks) {
  const auto is_unreadable = [](const AVStream* track) {
    const AVCodecParameters& codec = *track->codecpar;
    const bool may_be_video = is_video(track) || codec.codec_type == AVMEDIA_TYPE_UNKNOWN;
    return may_be_video && codec.codec_id == AV_CODEC_ID_NONE && codec.codec_tag == 0;
  };
  if (tracks.empty() || std::ranges::any_of(demuxer.tracks(), is_unreadable)) {
    throw Error{ErrorCode::invalid_data,
                demuxer.stream().name() + ": its header is damaged, and describes no video"};
  }
  std::string cause = "no video in it";
  if (const auto video = std::ranges::find(tracks, "video", &Track::kind); video != tracks.end()) {
    cause = "the video is " + codec_title(*demuxer.tracks()[video->number - 1]->codecpar) +
            ", which is not supported";
  }
  if (const auto cover = std::ranges::find(tracks, "cover", &Track::kind); cover != tracks.end())
    cause += "; track " + std::to_string(cover->number) + " is only a cover picture";
  throw Error{ErrorCode::unsupported, demuxer.stream().name() + ": " + cause};
}

} // namespace

TrackChoice choose_track(Demuxer& demuxer, int number) {
  // In some containers a track is not known until its first packet comes.
  const auto is_known = [&](const auto&...) {
    return number != 0 ? demuxer.tracks().size() >= static_cast<std::size_t>(number)
                       : std::ranges::any_of(demuxer.tracks(), is_video);
  };
  if ((demuxer.container().ctx_flags & AVFMTCTX_NOHEADER) != 0 && !is_known())
    search_ahead(demuxer, is_known);

  AVStream* video = number != 0 ? &numbered_track(demuxer, number) : nullptr;
  std::vector<Track> all;
  while (all.size() < demuxer.tracks().size()) { // Peeking may find more tracks.
    AVStream* track = demuxer.tracks()[all.size()];
    all.push_back(describe(*track));
    if (video != nullptr || !is_video(track) || !is_jpeg(*track)) continue;
    if (is_cover_as_track(demuxer, *track)) {
      all.back().kind = "cover";
    } else {
      video = track;
    }
  }
  if (video == nullptr) refuse(demuxer, all);
  return {*video, std::move(all)};
}

} // namespace mjpegcl::input
