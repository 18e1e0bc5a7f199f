// Marker codes (T.81 table B.1), and the search for the next one.
#pragma once

#include "jpeg/scan_bytes.hpp"

#include <mjpegcl/types.hpp>

namespace mjpegcl::jpeg {

namespace marker {
inline constexpr std::uint8_t prefix = 0xFF;
inline constexpr std::uint8_t tem = 0x01;
inline constexpr std::uint8_t sof0 = 0xC0;
inline constexpr std::uint8_t dht = 0xC4;
inline constexpr std::uint8_t jpg = 0xC8;
inline constexpr std::uint8_t dac = 0xCC;
inline constexpr std::uint8_t sof15 = 0xCF;
inline constexpr std::uint8_t rst0 = 0xD0;
inline constexpr std::uint8_t rst7 = 0xD7;
inline constexpr std::uint8_t soi = 0xD8;
inline constexpr std::uint8_t eoi = 0xD9;
inline constexpr std::uint8_t sos = 0xDA;
inline constexpr std::uint8_t dqt = 0xDB;
inline constexpr std::uint8_t dnl = 0xDC;
inline constexpr std::uint8_t dri = 0xDD;
inline constexpr std::uint8_t app0 = 0xE0;
inline constexpr std::uint8_t app1 = 0xE1;
inline constexpr std::uint8_t app14 = 0xEE;
inline constexpr std::uint8_t app15 = 0xEF;
inline constexpr std::uint8_t sof55 = 0xF7; ///< JPEG-LS (T.87).
inline constexpr std::uint8_t com = 0xFE;
} // namespace marker

constexpr bool is_restart(std::uint8_t code) {
  return code >= marker::rst0 && code <= marker::rst7;
}

constexpr bool is_frame_header(std::uint8_t code) {
  return code >= marker::sof0 && code <= marker::sof15 && code != marker::dht &&
         code != marker::jpg && code != marker::dac;
}

/// True for the markers that no segment follows.
constexpr bool stands_alone(std::uint8_t code) {
  return code == marker::tem || (code >= marker::rst0 && code <= marker::eoi);
}

constexpr int read_u16(const std::uint8_t* bytes) {
  return bytes[0] << 8 | bytes[1];
}

/// For the names and comments in segments.
inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The position of the first FF at or after `from` that a marker code follows: neither a stuffed
/// 00 nor more FF fill. `bytes.size()` if there is none.
inline std::size_t find_marker(Bytes bytes, std::size_t from) {
  if (from + 1 >= bytes.size()) return bytes.size();
  // Among the headers, the next marker is nearly always right here.
  if (bytes[from] == marker::prefix && bytes[from + 1] != marker::prefix && bytes[from + 1] != 0)
    return from;
  return find_marker(&bytes[from], bytes.data() + bytes.size()) - bytes.data();
}

} // namespace mjpegcl::jpeg
