#include "jpeg/unstuff.hpp"

#include "jpeg/copy_data.hpp"
#include "jpeg/markers.hpp"

#include <cstring>

namespace mjpegcl::jpeg {
namespace {

constexpr bool is_padding(std::uint8_t byte) {
  return byte == 0x00 || byte == marker::prefix;
}

/// The marker that ends a stretch of data.
struct Stop {
  std::uint8_t code = marker::eoi; ///< A packet that just ends has an EOI implied.
  bool spare_bytes = false;        ///< Whether too many lay ahead of it.
};

/// Moves past the next marker. The cursor may be on FF fill, and anything else is spare.
Stop pass_marker(Cursor& cursor) {
  const Bytes rest{cursor.in, cursor.end};
  const std::size_t at = find_marker(rest, 0);
  Stop stop{.spare_bytes = layout::too_many_spare_bytes(rest.data(), 0, at)};
  if (at < rest.size()) stop.code = rest[at + 1];
  cursor.in += std::min(at + 2, rest.size());
  return stop;
}

} // namespace

bool could_be_whole(const Header& header) {
  constexpr std::size_t most_blocks_in_a_byte = 4;
  return header.scan.size() >=
         header.block_count() / most_blocks_in_a_byte + 2 * (header.interval_count() - 1);
}

Damage unstuff(const Header& header, std::uint8_t* out, layout::Interval* intervals) {
  Cursor cursor{header.scan.data(), header.scan.data() + header.scan.size(), out};
  const std::size_t count = header.interval_count();
  Stop stop;
  for (std::size_t number = 0; number < count; ++number) {
    if (number > 0 && stop.code != marker::rst0 + (number - 1) % 8) {
      return is_restart(stop.code) ? Damage::bad_restart : Damage::ends_early;
    }
    const auto begin = static_cast<std::uint32_t>(cursor.out - out);
    copy_data(cursor);
    const auto end = static_cast<std::uint32_t>(cursor.out - out);
    if (begin == end) return Damage::ends_early;

    std::uint32_t padding = end;
    while (padding > begin && is_padding(out[padding - 1])) --padding;
    intervals[number] = {begin, end, padding, 0};
    stop = pass_marker(cursor);
    if (stop.spare_bytes) return Damage::spare_bytes;
  }
  // Some encoders end the last interval with a restart marker too. No data may follow it.
  while (is_restart(stop.code)) {
    stop = pass_marker(cursor);
    if (stop.spare_bytes) return Damage::spare_bytes;
  }
  std::memset(cursor.out, 0, scan_padding);
  return Damage::none;
}

} // namespace mjpegcl::jpeg
