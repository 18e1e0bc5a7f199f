// Reads marker segments into a Header. It refuses what libjpeg-turbo refuses, so that a frame fails
// on every route or on none.
#include "jpeg/exif.hpp"
#include "jpeg/header.hpp"
#include "jpeg/markers.hpp"
#include "jpeg/standard_tables.hpp"

#include <fmt/core.h>

#include <numeric>

namespace mjpegcl::jpeg {
namespace {

constexpr std::size_t table_slots = 4;
constexpr int max_sampling_factor = 4;

[[noreturn]] void reject(const char* reason) {
  throw Error{ErrorCode::invalid_data, reason};
}

/// The throw is in reject(), so that this function is small enough to be inlined in loops.
void require(bool condition, const char* otherwise) {
  if (!condition) reject(otherwise);
}

[[noreturn]] void refuse(std::string_view what) {
  throw Error{ErrorCode::unsupported, fmt::format("{} is not supported", what)};
}

std::string_view process_name(std::uint8_t frame_marker) {
  // T.81 table B.1: the marker's low bits name the process.
  const int kind = frame_marker - marker::sof0;
  if (kind % 4 == 3) refuse("lossless JPEG");
  if (kind % 8 > 3) refuse("hierarchical JPEG");
  if (kind > 8) return kind == 9 ? "arithmetic" : "progressive arithmetic";
  return kind == 0 ? "baseline" : kind == 1 ? "extended" : "progressive";
}

/// T.81 annex C: the codes must fit their lengths, and none may be all ones.
void check_codes(const HuffmanSpec& table) {
  require(!table.bytes.empty(), "the scan uses a Huffman table that is not defined");
  int unused = 1;
  for (const int count : table.counts()) {
    unused = 2 * unused - count;
    require(unused > 0, "a Huffman table has more codes than its lengths allow");
  }
}

class Parser {
public:
  Header parse(Bytes packet) {
    std::size_t at = find_start(packet);
    header_.jpeg = packet.subspan(at);
    for (at += 2;;) {
      // The search passes over junk, which some cameras leave between segments.
      at = find_marker(packet, at);
      require(at + 4 <= packet.size(), "the frame ends inside its headers");
      const std::uint8_t code = packet[at + 1];
      require(code != marker::soi && code != marker::eoi, "the frame ends before its first scan");
      at += 2;
      if (stands_alone(code)) continue;

      // A length includes its own two bytes. Only the segments that a decoder may skip (APPn, COM
      // and DNL) may state less than two.
      const int stated = read_u16(&packet[at]);
      require(stated >= 2 || code >= marker::app0 || code == marker::dnl,
              "a segment has the wrong length");
      const std::size_t length = std::max(stated, 2);
      require(at + length <= packet.size(), "the frame ends inside its headers");
      const Bytes body = packet.subspan(at + 2, length - 2);
      at += length;
      if (code == marker::sos) {
        header_.scan = packet.subspan(at);
        read_scan_header(body);
        header_.color_space = color_space();
        return header_;
      }
      read_segment(code, body);
    }
  }

private:
  static std::size_t find_start(Bytes packet) {
    const auto is_start = [&](std::size_t at) {
      return at < packet.size() && packet[at + 1] == marker::soi;
    };
    require(!packet.empty(), "the packet is empty");
    std::size_t start = find_marker(packet, 0);
    require(is_start(start), "no start-of-image marker: not a JPEG, or its first bytes were lost");
    for (std::size_t next = 0; is_start(next = find_marker(packet, start + 2));) start = next;
    return start;
  }

  void read_segment(std::uint8_t code, Bytes body) {
    if (is_frame_header(code)) return read_frame_header(code, body);
    switch (code) {
    case marker::dht: return read_huffman_tables(body);
    case marker::dqt: return read_quantization_tables(body);
    case marker::dri:
      require(body.size() == 2, "a restart interval segment has the wrong length");
      header_.restart_interval = read_u16(body.data());
      return;
    case marker::app0: return read_jfif(body);
    case marker::app1:
      if (header_.exif_orientation == Orientation::none)
        header_.exif_orientation = read_exif_orientation(body);
      return;
    case marker::app14:
      if (body.size() >= 12 && as_text(body).starts_with("Adobe")) adobe_transform_ = body[11];
      return;
    case marker::com: return read_comment(as_text(body));
    case marker::dac: leave_to_libjpeg("arithmetic coding"); return;
    case marker::dnl: return;
    case marker::sof55: refuse("JPEG-LS");
    default:
      if (code < marker::app0 || code > marker::app15) {
        throw Error{ErrorCode::invalid_data,
                    fmt::format("unknown marker FF{:02X} among the headers", code)};
      }
    }
  }

  void read_jfif(Bytes body) {
    if (body.size() < 14 || !as_text(body).starts_with(std::string_view{"JFIF\0", 5})) return;
    saw_jfif_ = true;
    const int x_density = read_u16(&body[8]);
    const int y_density = read_u16(&body[10]);
    // Some programs leave one density at 1 or 0. No real pixel is over four times as long as wide.
    constexpr int most_elongated = 4;
    const auto [least, most] = std::minmax(x_density, y_density);
    if (least == 0 || most > least * most_elongated) return;
    // Without a unit, the two densities give the pixel's aspect ratio, as FFmpeg writes it. With a
    // unit, a higher density means a narrower pixel.
    const bool has_unit = body[7] != 0;
    const int common = std::gcd(x_density, y_density);
    header_.aspect_width = (has_unit ? y_density : x_density) / common;
    header_.aspect_height = (has_unit ? x_density : y_density) / common;
  }

  /// Acts on the same comments as FFmpeg. Intel's library also wrote still pictures, which are
  /// upright, so its comment means bottom-up only in a movie.
  void read_comment(std::string_view text) {
    if (text.starts_with("CS=ITU601")) header_.range = Range::limited;
    if (text.starts_with("Intel(R) JPEG Library, version 1"))
      header_.bottom_up = std::max(header_.bottom_up, BottomUp::in_a_movie);
    if (text.starts_with("Metasoft MJPEG Codec")) header_.bottom_up = BottomUp::always;
  }

  void read_frame_header(std::uint8_t code, Bytes body) {
    require(header_.component_count == 0, "the frame has two frame headers");
    header_.process = process_name(code);
    if (code > marker::sof0 + 1) {
      leave_to_libjpeg(code > marker::jpg ? "arithmetic coding" : "progressive coding");
    }
    require(body.size() >= 6 && body.size() == 6 + 3 * std::size_t{body[5]},
            "the frame header has the wrong length");
    if (body[0] != 8) refuse(fmt::format("{}-bit JPEG", body[0]));
    header_.height = read_u16(&body[1]);
    header_.width = read_u16(&body[3]);
    require(header_.width > 0 && body[5] > 0, "the frame header describes an empty picture");
    if (header_.height == 0) refuse("a height that is stated after the scan (DNL)");
    if (body[5] == 4) {
      header_.is_cmyk = true;
      header_.component_count = 3;
      header_.libjpeg_reason = "CMYK";
      return;
    }
    if (body[5] != 1 && body[5] != 3) refuse(fmt::format("JPEG with {} components", body[5]));

    header_.component_count = body[5];
    frame_components_ = body.subspan(6);
    SamplingFactors& most = header_.max_sampling;
    for (std::size_t index = 0; index < header_.component_count; ++index) {
      const int factors = frame_components_[3 * index + 1];
      const SamplingFactors sampling{factors / 16, factors % 16};
      require(std::min(sampling.horizontal, sampling.vertical) >= 1 &&
                  std::max(sampling.horizontal, sampling.vertical) <= max_sampling_factor,
              "a sampling factor is not 1 to 4");
      if (header_.component_count == 1) break;
      header_.component_slots[index].sampling = sampling;
      most = {std::max(most.horizontal, sampling.horizontal),
              std::max(most.vertical, sampling.vertical)};
    }
    for (const Component& component : header_.components()) {
      if (most.horizontal % component.sampling.horizontal != 0 ||
          most.vertical % component.sampling.vertical != 0) {
        refuse("a fractional sampling ratio");
      }
    }
  }

  void read_huffman_tables(Bytes body) {
    while (!body.empty()) {
      require(body.size() > HuffmanSpec::lengths, "a Huffman table is cut short");
      const Bytes counts = body.subspan(1, HuffmanSpec::lengths);
      const std::size_t symbols = std::reduce(counts.begin(), counts.end(), std::size_t{});
      const std::size_t size = counts.size() + symbols;
      require(symbols <= 256 && size < body.size(), "a Huffman table is cut short");
      const std::size_t slot = body[0] & ~0x10U;
      require(slot < table_slots, "a Huffman table's number is not 0 to 3");
      (body[0] == slot ? dc_tables_ : ac_tables_)[slot] = {body.subspan(1, size)};
      body = body.subspan(1 + size);
    }
  }

  void read_quantization_tables(Bytes body) {
    while (!body.empty()) {
      const std::size_t size = (body[0] < 16 ? 1 : 2) * block_samples;
      const std::size_t slot = body[0] % 16;
      require(size < body.size(), "a quantisation table is cut short");
      require(slot < table_slots, "a quantisation table's number is not 0 to 3");
      quantizers_[slot] = body.subspan(1, size);
      body = body.subspan(1 + size);
    }
  }

  /// The last three bytes (Ss, Se, Ah and Al) are not read. They mean nothing in a sequential
  /// frame, and some cameras set them to zero.
  void read_scan_header(Bytes body) {
    require(header_.component_count > 0, "a scan comes before the frame header");
    require(!body.empty() && body.size() == 4 + 2 * std::size_t{body[0]},
            "the scan header has the wrong length");
    if (header_.is_cmyk) return;
    if (body[0] != header_.component_count) return leave_to_libjpeg("several scans");
    for (std::size_t index = 0; index < header_.component_count; ++index) {
      if (body[1 + 2 * index] != component_id(index)) {
        leave_to_libjpeg("a scan that lists other components than the frame");
      }
    }
    if (!header_.libjpeg_reason.empty()) return;

    require(header_.blocks_in_mcu() <= max_blocks_in_mcu, "an MCU has more than ten blocks");
    for (std::size_t index = 0; index < header_.component_count; ++index) {
      Component& component = header_.component_slots[index];
      const std::size_t slot = frame_components_[3 * index + 2];
      require(slot < table_slots && !quantizers_[slot].empty(),
              "the frame uses a quantisation table that is not defined");
      component.quantizers = quantizers_[slot];
      component.table_pair = add_pair(body[2 + 2 * index]);
    }
  }

  std::size_t add_pair(std::size_t selectors) {
    require(selectors / 16 < table_slots && selectors % 16 < table_slots,
            "the scan uses a Huffman table that is not defined");
    const TablePair pair{dc_tables_[selectors / 16], ac_tables_[selectors % 16]};
    const auto known = header_.pairs();
    const std::size_t index = std::ranges::find(known, pair) - known.begin();
    if (index < known.size()) return index;

    check_codes(pair.dc);
    check_codes(pair.ac);
    require(std::ranges::all_of(pair.dc.symbols(), [](int size) { return size < 16; }),
            "a DC Huffman table has a symbol above 15");
    header_.pair_slots[header_.pair_count++] = pair;
    return index;
  }

  [[nodiscard]] int component_id(std::size_t index) const { return frame_components_[3 * index]; }

  [[nodiscard]] ColorSpace color_space() const {
    if (header_.component_count == 1) return ColorSpace::gray;
    if (header_.is_cmyk) return ColorSpace::rgb;
    if (saw_jfif_) return ColorSpace::ycbcr;
    if (adobe_transform_) return *adobe_transform_ == 0 ? ColorSpace::rgb : ColorSpace::ycbcr;
    const bool named_rgb =
        component_id(0) == 'R' && component_id(1) == 'G' && component_id(2) == 'B';
    return named_rgb ? ColorSpace::rgb : ColorSpace::ycbcr;
  }

  void leave_to_libjpeg(std::string_view reason) {
    if (header_.libjpeg_reason.empty()) header_.libjpeg_reason = reason;
  }

  Header header_;
  Bytes frame_components_; ///< Three bytes each: id, sampling factors, quantisation table.
  std::array<Bytes, table_slots> quantizers_{};
  std::array<HuffmanSpec, table_slots> dc_tables_{{{standard::luma_dc}, {standard::chroma_dc}}};
  std::array<HuffmanSpec, table_slots> ac_tables_{{{standard::luma_ac}, {standard::chroma_ac}}};
  bool saw_jfif_ = false;
  std::optional<int> adobe_transform_;
};

void check_size(const Header& header, const Limits& limits) {
  const int max_width = std::min(limits.max_width, max_side);
  const int max_height = std::min(limits.max_height, max_side);
  if (header.width > max_width || header.height > max_height) {
    throw Error{ErrorCode::limit_exceeded,
                fmt::format("{}x{} pixels is past the limit of {}x{}", header.width, header.height,
                            max_width, max_height)};
  }
  // A truncated frame is filled with grey, so a tiny file could claim a frame of gigabytes. Huffman
  // coding needs at least one bit for each block, and a frame larger than 4K must have that much
  // data.
  constexpr std::size_t trusted_pixels = std::size_t{4096} * 2304;
  constexpr std::size_t pixels_a_byte = std::size_t{8} * block_samples;
  const std::size_t pixels = static_cast<std::size_t>(header.width) * header.height;
  if (pixels > trusted_pixels && header.scan.size() < pixels / pixels_a_byte) {
    throw Error{ErrorCode::limit_exceeded,
                fmt::format("the header claims {}x{} pixels for {} bytes of data, past the limit "
                            "of {} pixels a byte",
                            header.width, header.height, header.scan.size(), pixels_a_byte)};
  }
}

} // namespace

Header parse_header(Bytes packet, const Limits& limits) {
  if (packet.size() > limits.max_packet_bytes) {
    throw Error{ErrorCode::limit_exceeded,
                fmt::format("a packet of {} bytes is past the limit of {} bytes", packet.size(),
                            limits.max_packet_bytes)};
  }
  Header header = Parser{}.parse(packet);
  check_size(header, limits);
  if (header.color_space == ColorSpace::rgb) header.range = Range::full;
  // Bit positions in a scan are 32-bit numbers, which reach 512 MB.
  if (header.libjpeg_reason.empty() && header.scan.size() > std::size_t{500} << 20) {
    header.libjpeg_reason = "a scan of over 500 MB";
  }
  return header;
}

} // namespace mjpegcl::jpeg
