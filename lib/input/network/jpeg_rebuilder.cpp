#include "input/network/jpeg_rebuilder.hpp"

#include "jpeg/markers.hpp"
#include "jpeg/standard_tables.hpp"

namespace mjpegcl::input {
namespace {

namespace marker = jpeg::marker;
using Buffer = std::vector<std::uint8_t>;

constexpr std::size_t table_entries = 64;
constexpr int block_side = 8;

// T.81 tables K.1 and K.2, in zigzag order.
constexpr std::array<std::uint8_t, table_entries> luma_quantizers{
    16, 11, 12,  14,  12,  10, 16, 14,  13,  14,  18,  17,  16, 19,  24,  40,
    26, 24, 22,  22,  24,  49, 35, 37,  29,  40,  58,  51,  61, 60,  57,  51,
    56, 55, 64,  72,  92,  78, 64, 68,  87,  69,  55,  56,  80, 109, 81,  87,
    95, 98, 103, 104, 103, 62, 77, 113, 121, 112, 100, 120, 92, 101, 103, 99};
constexpr std::array<std::uint8_t, table_entries> chroma_quantizers{
    17, 18, 18, 24, 21, 24, 47, 26, 26, 47, 99, 66, 56, 66, 99, 99, 99, 99, 99, 99, 99, 99,
    99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99,
    99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99};

/// RFC 2435, section 4.2.
Buffer scaled(Bytes quantizers, int q) {
  const int quality = std::clamp(q, 1, 99);
  const int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
  Buffer table;
  for (const int quantizer : quantizers)
    table.push_back(
        static_cast<std::uint8_t>(std::clamp((quantizer * percent + 50) / 100, 1, 255)));
  return table;
}

[[noreturn]] void fail(const std::string& cause) {
  throw Error{ErrorCode::invalid_data, cause};
}

void put(Buffer& out, std::initializer_list<int> bytes) {
  for (const int byte : bytes) out.push_back(static_cast<std::uint8_t>(byte));
}

/// The body of the segment is `head` followed by `tail`.
void put_segment(Buffer& out, int code, std::initializer_list<int> head, Bytes tail = {}) {
  const auto length = static_cast<int>(2 + head.size() + tail.size());
  put(out, {marker::prefix, code, length >> 8, length});
  put(out, head);
  out.insert(out.end(), tail.begin(), tail.end());
}

/// The segments that ONVIF's extension gives in place of those that RFC 2435 implies.
struct GivenSegments {
  explicit GivenSegments(Bytes segments) {
    for (FieldReader reader{segments}; !reader.rest().empty();) {
      const auto code = static_cast<std::uint8_t>(reader.number(1));
      // Fill bytes pad the extension to whole words.
      if (code == marker::prefix || code == 0 || jpeg::stands_alone(code)) continue;
      const Bytes body = reader.bytes(reader.number(2) - std::size_t{2});
      if (reader.is_overrun()) fail("the JPEG headers in its RTP extension are cut short");
      if (code == marker::sos) {
        scan_header = body;
        continue;
      }
      put_segment(others, code, {}, body);
      if (jpeg::is_frame_header(code)) frame_header = body;
      if (code == marker::dqt) has_quantisation_tables = true;
    }
  }

  Bytes frame_header;
  Bytes scan_header;
  Buffer others; ///< All but the scan header, which has to come last.
  bool has_quantisation_tables = false;
};

/// RTP/JPEG gives a width or height in blocks, in one byte. For more than 2040 pixels, cameras send
/// zero, 255 or the low byte of the count, and state the true size elsewhere. The stated size is
/// used whenever it agrees with the count, since it need not be a multiple of eight.
int side_in_pixels(int blocks, int stated_pixels) {
  const int stated_blocks = (stated_pixels + block_side - 1) / block_side;
  const bool agrees = blocks == stated_blocks % 256 || blocks == std::min(stated_blocks, 255);
  return blocks == 0 || agrees ? stated_pixels : blocks * block_side;
}

/// The body of the frame header that RFC 2435, section 4.1, implies.
Buffer implied_frame_header(const ImageParameters& image, PictureSize stated, bool has_cr_table) {
  if (image.type > 1) fail("its RTP/JPEG type is not one of 0, 1, 64 and 65");
  const int width = side_in_pixels(image.width_in_blocks, stated.width);
  const int height = side_in_pixels(image.height_in_blocks, stated.height);
  if (width == 0 || height == 0) fail("the camera states no size for it");
  constexpr int sample_bits = 8;
  constexpr int components = 3;
  Buffer body;
  put(body, {sample_bits, height >> 8, height, width >> 8, width, components});
  // Each component has an identifier, two sampling factors and a quantisation table.
  put(body, {1, image.type == 0 ? 0x21 : 0x22, 0});
  put(body, {2, 0x11, 1});
  put(body, {3, 0x11, has_cr_table ? 2 : 1});
  return body;
}

/// The body of the header of one scan that holds all the components of the frame.
Buffer implied_scan_header(Bytes frame_header) {
  FieldReader frame{frame_header};
  frame.bytes(5); // The precision and the size.
  const auto components = static_cast<int>(frame.number(1));
  Buffer body;
  put(body, {components});
  for (int component = 0; component < components; ++component) {
    put(body, {static_cast<int>(frame.number(1)), component == 0 ? 0x00 : 0x11});
    frame.bytes(2);
  }
  put(body, {0, table_entries - 1, 0}); // All coefficients, at their full precision.
  return body;
}

void put_huffman_tables(Buffer& out) {
  put_segment(out, marker::dht, {0x00}, jpeg::standard::luma_dc);
  put_segment(out, marker::dht, {0x10}, jpeg::standard::luma_ac);
  put_segment(out, marker::dht, {0x01}, jpeg::standard::chroma_dc);
  put_segment(out, marker::dht, {0x11}, jpeg::standard::chroma_ac);
}

} // namespace

void JpegRebuilder::note_tables(const JpegPayload& payload) {
  constexpr std::size_t most_tables = 3;
  if (payload.tables.empty()) return;
  Tables& tables = tables_by_q_[payload.image.q] = {};
  for (FieldReader reader{payload.tables}; tables.size() < most_tables;) {
    const bool has_16_bits = (payload.table_precision >> tables.size() & 1U) != 0;
    const Bytes table = reader.bytes(has_16_bits ? 2 * table_entries : table_entries);
    if (reader.is_overrun()) break;
    tables.emplace_back(table.begin(), table.end());
  }
  if (tables.size() == 1) tables.push_back(tables.front()); // Luma and chroma share it.
}

JpegRebuilder::Tables JpegRebuilder::tables_for(int q) const {
  if (q < first_in_band_q) return {scaled(luma_quantizers, q), scaled(chroma_quantizers, q)};
  return tables_by_q_.contains(q) ? tables_by_q_.at(q) : Tables{};
}

void JpegRebuilder::append(const RtpImage& image, Buffer& jpeg) {
  const GivenSegments given{image.segments};
  const Tables tables = tables_for(image.parameters.q);
  if (tables.empty() && !given.has_quantisation_tables)
    fail("the camera has not sent its quantisation tables");

  // The implied tables come first, so that given ones replace them.
  put(jpeg, {marker::prefix, marker::soi});
  bool is_baseline = true;
  for (int index = 0; const Buffer& table : tables) {
    const bool has_16_bits = table.size() > table_entries;
    put_segment(jpeg, marker::dqt, {(has_16_bits ? 0x10 : 0x00) | index++}, table);
    is_baseline = is_baseline && !has_16_bits;
  }
  put_huffman_tables(jpeg);
  if (const int interval = image.parameters.restart_interval; interval != 0)
    put_segment(jpeg, marker::dri, {interval >> 8, interval});
  jpeg.insert(jpeg.end(), given.others.begin(), given.others.end());

  Buffer frame_header{given.frame_header.begin(), given.frame_header.end()};
  if (frame_header.empty()) {
    constexpr int extended_sequential = marker::sof0 + 1;
    frame_header = implied_frame_header(image.parameters, stated_size_, tables.size() > 2);
    put_segment(jpeg, is_baseline ? marker::sof0 : extended_sequential, {}, frame_header);
  } else {
    FieldReader frame{frame_header};
    frame.bytes(1); // The precision.
    stated_size_.height = static_cast<int>(frame.number(2));
    stated_size_.width = static_cast<int>(frame.number(2));
  }
  const Buffer scan_header = implied_scan_header(frame_header);
  put_segment(jpeg, marker::sos, {}, given.scan_header.empty() ? scan_header : given.scan_header);

  jpeg.insert(jpeg.end(), image.scan.begin(), image.scan.end());
  if (!jpeg::as_text(image.scan).ends_with("\xFF\xD9")) put(jpeg, {marker::prefix, marker::eoi});
}

} // namespace mjpegcl::input
