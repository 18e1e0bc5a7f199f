// The vertical pass suits vector instructions, because all bytes of a row have the same weight. So
// the horizontal pass uses it too: it transposes a strip of rows, blends what used to be columns,
// and transposes the result back.
#include "fallback/resize_rows.hpp"

#include <algorithm>

namespace mjpegcl::fallback {
namespace {

using picture::Resize;
using picture::Taps;

/// A column of a strip fills a 128-bit vector, so the compiler can transpose by shuffles.
constexpr int strip_rows = 16;

/// Byte `x` of row `y` goes to `columns[x * strip_rows + y]`. If there are too few rows for a
/// strip, the last one is repeated.
void rows_to_columns(SourceRows source, int count, std::size_t row_bytes,
                     std::uint8_t* __restrict columns) {
  std::array<const std::uint8_t*, strip_rows> rows{};
  for (int y = 0; y < strip_rows; ++y) rows[y] = source[std::min(y, count - 1)];
  for (std::size_t x = 0; x < row_bytes; ++x) {
    for (int y = 0; y < strip_rows; ++y) columns[x * strip_rows + y] = rows[y][x];
  }
}

/// The reverse, into the first `count` rows. It goes through a tile of fixed size, so that
/// the compiler can see that its rows do not overlap.
void columns_to_rows(const std::uint8_t* columns, int count, std::size_t row_bytes,
                     std::uint8_t* rows) {
  constexpr std::size_t tile_width = 256;
  std::array<std::array<std::uint8_t, tile_width>, strip_rows> tile{};
  for (std::size_t left = 0; left < row_bytes; left += tile_width) {
    const std::size_t width = std::min(tile_width, row_bytes - left);
    for (std::size_t x = 0; x < width; ++x) {
      for (int y = 0; y < strip_rows; ++y) tile[y][x] = columns[(left + x) * strip_rows + y];
    }
    for (int y = 0; y < count; ++y) std::copy_n(tile[y].data(), width, rows + y * row_bytes + left);
  }
}

void resize_in_strips(const Resize& step, SourceRows source, const Taps& taps, std::uint8_t* out) {
  const std::size_t channels = step.channels;
  const std::size_t source_bytes = step.across.source_length * channels;
  const std::size_t row_bytes = step.across.length * channels;
  const std::size_t column_bytes = strip_rows * channels;
  std::vector<std::uint8_t> columns(source_bytes * strip_rows);
  std::vector<std::uint8_t> resized(row_bytes * strip_rows);
  for (int top = 0; top < step.down.source_length; top += strip_rows) {
    const int count = std::min(strip_rows, step.down.source_length - top);
    rows_to_columns({source[top], source.pitch}, count, source_bytes, columns.data());
    for (int x = 0; x < step.across.length; ++x) {
      blend_rows({columns.data(), column_bytes}, taps, x,
                 {&resized[x * column_bytes], column_bytes});
    }
    columns_to_rows(resized.data(), count, row_bytes, out + top * row_bytes);
  }
}

/// The columns of a transposed picture are the source's rows, so they can be blended where they
/// lie.
void resize_transposed(const Resize& step, SourceRows source, const Taps& taps, std::uint8_t* out) {
  const std::size_t channels = step.channels;
  const std::size_t row_bytes = step.across.length * channels;
  std::vector<std::uint8_t> column(step.down.source_length * channels);
  for (int x = 0; x < step.across.length; ++x) {
    blend_rows(source, taps, x, column);
    for (int y = 0; y < step.down.source_length; ++y)
      std::copy_n(&column[y * channels], channels, out + y * row_bytes + x * channels);
  }
}

} // namespace

void resize_rows(const Resize& step, SourceRows source, const Taps& taps, std::uint8_t* out) {
  if (step.transposes) {
    resize_transposed(step, source, taps, out);
  } else {
    resize_in_strips(step, source, taps, out);
  }
}

} // namespace mjpegcl::fallback
