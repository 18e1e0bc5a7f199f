#include "input/sniff.hpp"

#include "input/time/part_clock.hpp"
#include "jpeg/markers.hpp"

#include <algorithm>
#include <array>

namespace mjpegcl::input {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view pattern; ///< '?' stands for any byte.
  Format format;
};

constexpr Format movie{"a MOV or MP4 file", "mov"};

// The formats without a demuxer are listed so that they can be refused. They can hold JPEGs too,
// which the splitter would extract in fragments or out of context.
constexpr std::array signatures = std::to_array<Signature>({
    {"RIFF????AVI ", {"an AVI file", "avi"}},
    {"RIFF????AMV ", {"an AMV file"}},
    {"RIFF????WEBP", {"a WebP image"}},
    {"RIFF????WAVE", {"a WAV file"}},
    {"????ftypheic", {"a HEIC image"}},
    {"????ftypavif", {"an AVIF image"}},
    {"????ftyp", movie},
    {"????moov", movie},
    {"????mdat", movie},
    {"????wide", movie},
    {"????free", movie},
    {"????skip", movie},
    {"????pnot", movie},
    {"\x1A\x45\xDF\xA3", {"a Matroska file", "matroska"}},
    {"\x30\x26\xB2\x75\x8E\x66", {"an ASF file", "asf"}},
    {"\x06\x0E\x2B\x34", {"an MXF file", "mxf"}},
    {"\0\0\1\xBA"sv, {"an MPEG program stream", "mpeg"}},
    {"\x47\x40?\x10\0"sv, {"an MPEG transport stream", "mpegts"}},
    {"FLV\x01", {"an FLV file", "flv"}},
    {"OggS", {"an Ogg file", "ogg"}},
    {"nut/multimedia", {"a NUT file", "nut"}},
    {"YUV4MPEG2", {"a y4m file"}},
    {"\x89PNG", {"a PNG image"}},
    {"GIF8", {"a GIF image"}},
    {"II*\0"sv, {"a TIFF or camera raw image"}},
    {"MM\0*"sv, {"a TIFF or camera raw image"}},
    {"????jP  ", {"a JPEG 2000 image"}},
    {"????JXL ", {"a JPEG XL image"}},
    {"%PDF", {"a PDF document"}},
    {"PK\x03\x04", {"a ZIP archive"}},
    {"\x1F\x8B\x08", {"a gzip file"}},
    {"#EXTM3U", {"a playlist"}},
    {"ffconcat", {"a playlist"}},
});

/// No signature above may be longer than this.
constexpr std::size_t longest_pattern = 16;

bool matches(ByteStream& stream, std::string_view pattern) {
  const Bytes head = stream.peek(longest_pattern);
  return head.size() >= pattern.size() &&
         std::equal(pattern.begin(), pattern.end(), head.begin(), [](char want, std::uint8_t byte) {
           return want == '?' || static_cast<std::uint8_t>(want) == byte;
         });
}

} // namespace

bool starts_as_jpeg(ByteStream& stream) {
  return matches(stream, "\xFF\xD8\xFF");
}

bool starts_as_raw_stream(ByteStream& stream) {
  return starts_as_jpeg(stream) || is_part_header(jpeg::as_text(stream.peek(longest_pattern)));
}

std::optional<Format> sniff(ByteStream& stream) {
  for (const Signature& signature : signatures) {
    if (matches(stream, signature.pattern)) return signature.format;
  }
  return {};
}

} // namespace mjpegcl::input
