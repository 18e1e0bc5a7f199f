// Takes the stuffed zeros and the restart markers out of a scan (T.81 B.1.1.5), so that a bit
// reader is a load, a byte swap and a shift.
#pragma once

#include "jpeg/damage.hpp"
#include "jpeg/header.hpp"
#include "jpeg/scan_bytes.hpp"
#include "layout.h"

namespace mjpegcl::jpeg {

/// The room that unstuff() needs.
inline std::size_t unstuffed_capacity(const Header& header) {
  return round_up(header.scan.size() + layout::SCAN_PADDING, cache_line);
}

/// False if the scan has too few bytes for its blocks and markers. Ask before making room for them.
bool could_be_whole(const Header& header);

/// Who reads the result: the host's decoder takes bytes, and the kernels swapped words.
enum class ScanFor { host, kernels };

struct Unstuffed {
  Damage damage = Damage::none;
  std::size_t intervals = 0; ///< How many the scan has. Fewer than it should if it ends early.
  /// Whether libjpeg-turbo finds no more data than these intervals have, so that the kernels know
  /// what it makes of a scan with too few blocks.
  bool may_end_early = false;
};

/// Fills in up to header.interval_count() intervals, all but their first_chunk. None is empty.
Unstuffed unstuff(const Header& header, ScanFor reader, std::uint8_t* out,
                  layout::Interval* intervals);

} // namespace mjpegcl::jpeg
