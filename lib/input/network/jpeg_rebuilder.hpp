#pragma once

#include "input/network/jpeg_payload.hpp"
#include "input/network/sdp.hpp"

#include <map>

namespace mjpegcl::input {

/// One JPEG as RTP carries it: a scan, and a few numbers in place of its headers.
struct RtpImage {
  ImageParameters parameters{};
  std::vector<std::uint8_t> segments{}; ///< From ONVIF's extension.
  std::vector<std::uint8_t> scan{};
};

/// Puts back the headers that the sender left out (RFC 2435, appendices A and B). It remembers the
/// tables and the size, which a camera need not repeat in every frame.
class JpegRebuilder {
public:
  explicit JpegRebuilder(PictureSize stated_size) : stated_size_{stated_size} {}

  /// Keeps the quantisation tables of `payload`, if it has any, for the images with its Q.
  void note_tables(const JpegPayload& payload);

  /// Appends `image` to `jpeg`, from SOI to EOI. Throws Error if its headers cannot be known.
  void append(const RtpImage& image, std::vector<std::uint8_t>& jpeg);

private:
  /// Each has 64 values of one or two bytes, in zigzag order.
  using Tables = std::vector<std::vector<std::uint8_t>>;

  [[nodiscard]] Tables tables_for(int q) const;

  PictureSize stated_size_; ///< From the latest frame header in an extension, else from the SDP.
  std::map<int, Tables> tables_by_q_;
};

} // namespace mjpegcl::input
