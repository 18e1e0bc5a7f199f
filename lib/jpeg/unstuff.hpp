// Takes the stuffed zeros and the restart markers out of a scan (T.81 B.1.1.5), so that a bit
// reader is a load, a byte swap and a shift.
#pragma once

#include "jpeg/copy_data.hpp"
#include "jpeg/damage.hpp"
#include "jpeg/header.hpp"
#include "layout.h"

namespace mjpegcl::jpeg {

/// Zeros after an unstuffed scan: enough to read a block that begins inside it, whatever its bits.
inline constexpr std::size_t scan_padding = layout::MAX_BLOCK_BYTES + 32;

/// The room that unstuff() needs.
inline std::size_t unstuffed_capacity(const Header& header) {
  return round_up(header.scan.size() + scan_padding, cache_line);
}

/// False if the scan has too few bytes for its blocks and markers. Ask before making room for them.
bool could_be_whole(const Header& header);

/// Who reads the result: the host's decoder takes bytes, and the kernels swapped words.
enum class ScanFor { host, kernels };

/// Fills in header.interval_count() intervals, all but their first_chunk. None is empty.
Damage unstuff(const Header& header, ScanFor reader, std::uint8_t* out,
               layout::Interval* intervals);

} // namespace mjpegcl::jpeg
