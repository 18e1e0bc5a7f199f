#pragma once

#include "jpeg/scan_reader.hpp"

namespace mjpegcl::jpeg {

/// Gives the blocks of a scan as libjpeg-turbo's transform takes them: 64 quantised coefficients by
/// rows. The scan is read only as far as they are asked for, so its tokens never leave the cache.
class CoefficientReader {
public:
  using Block = std::int16_t[layout::BLOCK_COEFFICIENTS];

  /// `scan` must be at its start, and outlive this.
  CoefficientReader(ScanReader& scan, const McuPattern& pattern)
      : scan_{&scan}, predictor_{pattern} {}

  /// Writes the next `count` blocks, which are zero so far, or passes over them if `blocks` is
  /// null.
  void read(Block* const* blocks, std::size_t count);
  /// If so, the scan is damaged, and read() has left blocks out.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

private:
  bool next_chunk();

  ScanReader* scan_;
  DcPredictor predictor_;
  const std::uint16_t* tokens_ = nullptr;
  const Mark* mark_ = nullptr; ///< Of the next block.
  const Mark* end_ = nullptr;
  bool has_failed_ = false;
};

} // namespace mjpegcl::jpeg
