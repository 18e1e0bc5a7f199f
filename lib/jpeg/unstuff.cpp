#include "jpeg/unstuff.hpp"

#include "jpeg/markers.hpp"

#include <cstring>

namespace mjpegcl::jpeg {
namespace {

/// The marker that ends a stretch of data.
struct Stop {
  std::uint8_t code = marker::eoi; ///< A packet that just ends has an EOI implied.
  bool spare_bytes = false;        ///< Whether too many lay ahead of it.
  bool only_fill = true;           ///< Whether nothing but FF did.
};

/// Output for the kernels passes through a small window, which stays in the first-level cache.
class Unstuffer {
public:
  Unstuffer(const Header& header, ScanFor reader, std::uint8_t* out)
      : streams_{reader == ScanFor::kernels}, out_{out}, base_{streams_ ? window_.data() : out},
        copy_{header.scan.data(), header.scan.data() + header.scan.size(), base_,
              base_ + (streams_ ? window_bytes : header.scan.size())} {}

  /// Copies up to the next marker.
  layout::Interval copy_interval() {
    const std::uint8_t* const first = copy_.in;
    const std::uint32_t begin = position();
    while (!copy_data(copy_)) flush();
    // Each FF at the end still has its stuffed 00 here, so counting zeros gives the padding.
    std::uint32_t padding = position();
    for (const std::uint8_t* at = copy_.in;
         at != first && (at[-1] == 0 || at[-1] == marker::prefix); --at) {
      if (at[-1] == 0) --padding;
    }
    return {begin, position(), padding, 0};
  }

  /// Moves past the next marker. There may be FF fill ahead of it, and anything else is spare.
  Stop pass_marker() {
    const Bytes rest{copy_.in, copy_.end};
    const std::size_t at = find_marker(rest, 0);
    Stop stop{.spare_bytes = layout::too_many_spare_bytes(rest.data(), layout::IN_ORDER, 0, at)};
    stop.only_fill = as_text(rest.first(at)).find_first_not_of('\xFF') == std::string_view::npos;
    if (at < rest.size()) stop.code = rest[at + 1];
    copy_.in += std::min(at + 2, rest.size());
    return stop;
  }

  void finish() {
    const std::size_t zeros = round_up(position() + layout::SCAN_PADDING, cache_line) - position();
    copy_.out = std::fill_n(copy_.out, zeros, 0);
    if (!streams_) return;
    flush();
    finish_streaming();
  }

private:
  static constexpr std::size_t window_bytes = 1024;

  [[nodiscard]] std::uint32_t position() const { return flushed_ + (copy_.out - base_); }

  void flush() {
    const std::size_t lines = (copy_.out - base_) / cache_line;
    stream_swapped(base_, out_ + flushed_, lines);
    std::memmove(base_, base_ + lines * cache_line, cache_line);
    copy_.out -= lines * cache_line;
    flushed_ += lines * cache_line;
  }

  alignas(cache_line)
      std::array<std::uint8_t, window_bytes + layout::SCAN_PADDING + 4 * cache_line> window_;
  bool streams_;
  std::uint8_t* out_;
  std::uint8_t* base_;
  CopyState copy_;
  std::size_t flushed_ = 0;
};

Unstuffed copy_intervals(Unstuffer& unstuffer, std::span<layout::Interval> intervals) {
  Stop stop;
  for (std::size_t number = 0; number < intervals.size(); ++number) {
    if (number > 0 && stop.code != marker::rst0 + (number - 1) % 8) {
      if (is_restart(stop.code)) return {Damage::bad_restart};
      // After some other markers, libjpeg-turbo looks for further intervals.
      return {Damage::ends_early, number, stop.only_fill && stop.code == marker::eoi};
    }
    const layout::Interval interval = intervals[number] = unstuffer.copy_interval();
    if (interval.begin == interval.end) return {Damage::ends_early};
    stop = unstuffer.pass_marker();
    if (stop.spare_bytes) return {Damage::spare_bytes};
  }
  const bool may_end_early = stop.only_fill;
  // Some encoders end the last interval with a restart marker too. No data may follow it.
  while (is_restart(stop.code)) {
    stop = unstuffer.pass_marker();
    if (stop.spare_bytes) return {Damage::spare_bytes};
  }
  return {Damage::none, intervals.size(), may_end_early};
}

} // namespace

bool could_be_whole(const Header& header) {
  constexpr std::size_t most_blocks_in_a_byte = 4;
  return header.scan.size() >=
         header.block_count() / most_blocks_in_a_byte + 2 * (header.interval_count() - 1);
}

Unstuffed unstuff(const Header& header, ScanFor reader, std::uint8_t* out,
                  layout::Interval* intervals) {
  Unstuffer unstuffer{header, reader, out};
  const Unstuffed result = copy_intervals(unstuffer, {intervals, header.interval_count()});
  unstuffer.finish();
  return result;
}

} // namespace mjpegcl::jpeg
