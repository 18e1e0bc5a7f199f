// RTP and RTCP packets (RFC 3550).
#pragma once

#include <mjpegcl/types.hpp>

#include <algorithm>
#include <optional>

namespace mjpegcl::input {

/// Reads the fields of a packet in network byte order. Reading past the end is safe, so a parser
/// asks is_overrun() only once, when it is done.
class FieldReader {
public:
  explicit FieldReader(Bytes bytes) : rest_{bytes} {}

  Bytes bytes(std::size_t count) {
    is_overrun_ = is_overrun_ || count > rest_.size();
    const Bytes taken = rest_.first(std::min(count, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  /// An unsigned number of one to four bytes.
  std::uint32_t number(std::size_t byte_count) {
    std::uint32_t value = 0;
    for (const std::uint8_t byte : bytes(byte_count)) value = value << 8U | byte;
    return value;
  }

  [[nodiscard]] Bytes rest() const { return rest_; }
  [[nodiscard]] bool is_overrun() const { return is_overrun_; }

private:
  Bytes rest_;
  bool is_overrun_ = false;
};

/// Section 5.3.1.
struct HeaderExtension {
  std::uint16_t profile = 0; ///< Says what the data means.
  Bytes data{};

  static HeaderExtension read(FieldReader& reader);
};

/// Section 5.1. It points into the bytes that it was parsed from.
struct RtpPacket {
  bool marker = false;
  int payload_type = 0;
  std::uint16_t sequence_number = 0;
  std::uint32_t timestamp = 0;
  std::uint32_t ssrc = 0;
  HeaderExtension extension{};
  Bytes payload{}; ///< Without the padding.
};

/// Unset if `bytes` are no RTP packet.
std::optional<RtpPacket> parse_rtp(Bytes bytes);

/// True if a compound RTCP packet holds a BYE (section 6.6).
bool has_rtcp_bye(Bytes rtcp);

} // namespace mjpegcl::input
