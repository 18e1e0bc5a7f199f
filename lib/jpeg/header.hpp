// The headers of a JPEG, up to its first scan (T.81 annex B).
#pragma once

#include <mjpegcl/probe.hpp>

#include <algorithm>
#include <array>
#include <string_view>

namespace mjpegcl::jpeg {

inline constexpr int block_side = 8;
inline constexpr int block_samples = block_side * block_side;
inline constexpr int max_blocks_in_mcu = 10; ///< T.81 B.2.3.
inline constexpr int max_side = 65500;       ///< libjpeg-turbo's limit.

template <typename Integer>
constexpr Integer divide_up(Integer value, std::type_identity_t<Integer> divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename Integer>
constexpr Integer round_up(Integer value, std::type_identity_t<Integer> step) {
  return divide_up(value, step) * step;
}

/// A Huffman table as DHT has it: 16 counts of codes by length, then the symbols.
struct HuffmanSpec {
  static constexpr std::size_t lengths = 16;

  Bytes bytes;

  [[nodiscard]] Bytes counts() const { return bytes.first(lengths); }
  [[nodiscard]] Bytes symbols() const { return bytes.subspan(lengths); }
  bool operator==(const HuffmanSpec& other) const { return std::ranges::equal(bytes, other.bytes); }
};

struct TablePair {
  HuffmanSpec dc;
  HuffmanSpec ac;

  bool operator==(const TablePair&) const = default;
};

struct Component {
  SamplingFactors sampling; ///< 1x1 for a lone component, whatever the header says (T.81 A.2.2).
  Bytes quantizers;         ///< In zigzag order: 64 bytes, or 64 big-endian words.
  std::size_t table_pair = 0;

  [[nodiscard]] int blocks_in_mcu() const { return sampling.horizontal * sampling.vertical; }
  [[nodiscard]] std::array<int, block_samples> quantizer_values() const;
};

/// The blocks of an MCU by their place in it, two bits each.
struct McuPattern {
  std::uint32_t places = 0;
  std::uint32_t components = 0;
  std::uint32_t pairs = 0; ///< Of tables.
  /// After how many places the pairs repeat. The bits can tell a block's place only up to this.
  std::uint32_t period = 1;

  bool operator==(const McuPattern&) const = default;
};

/// Whether a comment names an encoder that stores the rows bottom-up.
enum class BottomUp { no, in_a_movie, always };

/// Points into the packet, and holds no memory of its own.
struct Header {
  Bytes jpeg; ///< From SOI on.
  Bytes scan; ///< From the first entropy-coded byte to the end of the packet, or to a second field.

  std::string_view process;
  /// Why only libjpeg-turbo can decode it. If empty, it is one sequential Huffman scan, and only
  /// then are the tables and quantisers filled in.
  std::string_view libjpeg_reason;

  int width = 0;
  int height = 0;
  ColorSpace color_space = ColorSpace::ycbcr;
  /// CMYK or YCCK. The rest then describes the RGB picture that libjpeg-turbo's route makes of it.
  bool is_cmyk = false;
  Range range = Range::full;
  Orientation exif_orientation = Orientation::none;
  BottomUp bottom_up = BottomUp::no;
  int aspect_width = 0;
  int aspect_height = 0;
  int restart_interval = 0;

  std::size_t component_count = 0;
  std::array<Component, max_planes> component_slots{};
  SamplingFactors max_sampling;
  std::size_t pair_count = 0;
  std::array<TablePair, max_planes> pair_slots{};

  [[nodiscard]] std::span<const Component> components() const {
    return {component_slots.data(), component_count};
  }
  /// The distinct pairs of tables that the components use.
  [[nodiscard]] std::span<const TablePair> pairs() const { return {pair_slots.data(), pair_count}; }

  [[nodiscard]] int mcu_columns() const {
    return divide_up(width, block_side * max_sampling.horizontal);
  }
  [[nodiscard]] int mcu_rows() const {
    return divide_up(height, block_side * max_sampling.vertical);
  }
  [[nodiscard]] std::size_t mcu_count() const {
    return static_cast<std::size_t>(mcu_columns()) * mcu_rows();
  }
  [[nodiscard]] std::size_t mcus_in_interval() const {
    return restart_interval > 0 ? restart_interval : mcu_count();
  }
  [[nodiscard]] std::size_t interval_count() const {
    return divide_up(mcu_count(), mcus_in_interval());
  }
  [[nodiscard]] int blocks_in_mcu() const;
  [[nodiscard]] McuPattern pattern() const;
  [[nodiscard]] std::size_t block_count() const { return mcu_count() * blocks_in_mcu(); }

  /// Whether the two have the same size and sampling, as the fields of a frame must.
  [[nodiscard]] bool same_shape(const Header& other) const;
};

/// Accepts what libjpeg-turbo does, and stray bytes or a doubled SOI at the start.
/// Throws Error if libjpeg-turbo could not decode the frame, or it is past a limit.
Header parse_header(Bytes packet, const Limits& limits);

/// The JPEG that follows `first` in its packet, as a second field does. Empty if there is none.
Bytes next_jpeg(const Header& first);

} // namespace mjpegcl::jpeg
