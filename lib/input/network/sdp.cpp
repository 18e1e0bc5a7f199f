#include "input/network/sdp.hpp"

#include "input/text.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace mjpegcl::input {
namespace {

/// The lines that describe the whole session, or one of its tracks.
struct Section {
  std::string_view media{}; ///< What follows "m=", such as "video 0 RTP/AVP 26".
  std::map<std::string, std::string_view> attributes{}; ///< By name, in lower case.
  std::map<int, std::string_view> encodings{};          ///< By payload type, such as "JPEG/90000".

  [[nodiscard]] std::string_view attribute(const std::string& name) const {
    const auto found = attributes.find(name);
    return found == attributes.end() ? std::string_view{} : found->second;
  }
};

/// The session's section comes first.
std::vector<Section> parse(std::string_view description) {
  std::vector<Section> sections(1);
  while (!description.empty()) {
    std::string_view line = take_until(description, '\n');
    const std::string_view type = take_until(line, '=');
    if (type == "m") sections.push_back({.media = line});
    if (type != "a") continue;
    const std::string name = lowercase(take_until(line, ':'));
    std::string_view value = take_until(line, '\n');
    if (name != "rtpmap") {
      sections.back().attributes[name] = value;
    } else if (const auto payload_type = leading_number<int>(take_until(value, ' '))) {
      sections.back().encodings[*payload_type] = value;
    }
  }
  return sections;
}

/// A static payload type (RFC 3551, section 6) needs no rtpmap attribute.
std::string_view encoding_of(const Section& track, int payload_type) {
  if (track.encodings.contains(payload_type)) return track.encodings.at(payload_type);
  switch (payload_type) {
  case jpeg_payload_type: return "JPEG";
  case 31: return "H261";
  case 32: return "MPV";
  case 33: return "MP2T";
  case 34: return "H263";
  default: return "of an unnamed codec";
  }
}

/// Reads "2560,1440" or "2560-1440".
std::optional<PictureSize> parse_size(std::string_view text, char separator) {
  const auto width = leading_number<std::uint16_t>(take_until(text, separator));
  const auto height = leading_number<std::uint16_t>(take_until(text, separator));
  if (!width || !height) return {};
  return PictureSize{*width, *height};
}

std::optional<Ratio> parse_rate(std::string_view text) {
  constexpr int precision = 1000;
  constexpr double highest_rate = 100'000;
  const double rate = leading_number<double>(text).value_or(0);
  if (std::isnan(rate) || rate * precision < 1 || rate > highest_rate) return {};
  const auto numerator = static_cast<int>(std::lround(rate * precision));
  const int common = std::gcd(numerator, precision);
  return Ratio{numerator / common, precision / common};
}

/// Takes the size and the rate, where `section` states them.
void take_hints(const Section& section, JpegTrack& track) {
  // The value of framesize begins with a payload type.
  if (const auto size = parse_size(text_after(section.attribute("framesize"), " "), '-'))
    track.size = *size;
  if (const auto size = parse_size(section.attribute("x-dimensions"), ',')) track.size = *size;
  for (const char* name : {"x-framerate", "framerate"}) {
    if (const auto rate = parse_rate(section.attribute(name))) track.frame_rate = rate;
  }
}

} // namespace

JpegTrack find_jpeg_track(std::string_view description, const std::string& name) {
  const std::vector<Section> sections = parse(description);
  const Section& session = sections.front();
  std::string other_codec;
  for (const Section& section : sections) {
    std::string_view media = section.media;
    if (take_until(media, ' ') != "video") continue;
    take_until(media, ' '); // The port.
    take_until(media, ' '); // The transport protocol.
    while (const auto payload_type = leading_number<int>(take_until(media, ' '))) {
      std::string_view encoding = encoding_of(section, *payload_type);
      const std::string_view codec = take_until(encoding, '/');
      if (lowercase(codec) != "jpeg") {
        if (other_codec.empty()) other_codec = printable(codec);
        continue;
      }
      JpegTrack track{.payload_type = *payload_type,
                      .control = std::string{section.attribute("control")},
                      .session_control = std::string{session.attribute("control")}};
      if (const int rate = leading_number<int>(encoding).value_or(0); rate > 0)
        track.clock_rate = rate;
      take_hints(session, track);
      take_hints(section, track);
      return track;
    }
  }
  if (other_codec.empty()) throw Error{ErrorCode::unsupported, name + ": no video in it"};
  throw Error{ErrorCode::unsupported, name + ": the video is " + other_codec +
                                          ", which is not supported; set the camera to MJPEG"};
}

} // namespace mjpegcl::input
