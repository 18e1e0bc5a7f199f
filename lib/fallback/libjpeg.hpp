// libjpeg-turbo behind one class. The only file that includes its header is libjpeg.cpp.
#pragma once

#include "jpeg/host_huffman.hpp"
#include "picture/geometry.hpp"

namespace mjpegcl::fallback {

/// The pixels that libjpeg-turbo can be asked for.
enum class Pixels { rgb, bgr, rgba, bgra, gray, ycbcr, cmyk };

/// Rows of memory to be written.
struct Rows {
  std::uint8_t* first = nullptr;
  std::size_t pitch = 0;

  [[nodiscard]] std::uint8_t* operator[](int row) const {
    return first + static_cast<std::size_t>(row) * pitch;
  }
};

/// What libjpeg-turbo is to decode.
struct CodedPicture {
  const jpeg::Header& header;
  const Limits& limits;
  /// If set, it has unstuffed the scan and reads it in libjpeg-turbo's place. The pixels are then
  /// right only if its judge() finds no damage.
  jpeg::HostHuffman* huffman = nullptr;
};

/// One pass over one JPEG. A frame stands alone: a libjpeg object that is used again keeps the last
/// frame's Huffman tables, which ruins a later frame that relies on the standard ones.
/// Where libjpeg-turbo gives up, the functions throw Error.
class Libjpeg {
public:
  Libjpeg(const CodedPicture& coded, int scale);
  ~Libjpeg();

  /// Decodes a rectangle of the scaled picture. Call this or read_planes(), once.
  void read_pixels(Pixels pixels, const Rect& rect, Rows out);

  /// Decodes the components as they are, at least as far as picture row `end_row`, to planes with
  /// the pitches and padded rows of `geometry`.
  void read_planes(const picture::Geometry& geometry, int end_row, std::span<const Rows> out);

  /// What libjpeg-turbo has warned of, less the harmless camera habits.
  [[nodiscard]] jpeg::Damage damage() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace mjpegcl::fallback
