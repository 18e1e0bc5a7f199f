#include "input/fields.hpp"

#include "jpeg/markers.hpp"

#include <mjpegcl/probe.hpp>
#include <mjpegcl/splitter.hpp>

#include <algorithm>

namespace mjpegcl::input {
namespace {

using namespace std::string_view_literals;

using jpeg::as_text;

/// Avid names the television standard, in its codec data or in a comment: NTSC is 1, and PAL 2.
std::optional<FieldOrder> avid_order(std::string_view record) {
  constexpr std::size_t standard_at = 12;
  if (record.size() <= standard_at) return {};
  if (record[standard_at] == 1) return FieldOrder::bottom_first;
  if (record[standard_at] == 2) return FieldOrder::top_first;
  return {};
}

std::optional<FieldOrder> order_in_comment(Bytes jpeg) {
  constexpr std::size_t header_bytes = 1024;
  const auto header = as_text(jpeg).substr(0, header_bytes);
  const std::size_t at = header.find("AVID");
  if (at == header.npos || at < 4 || header.substr(at - 4, 2) != "\xFF\xFE") return {};
  return avid_order(header.substr(at));
}

FieldOrder order_in_track(const Track& track) {
  const auto codec_data = as_text(track.codec_data);
  if (codec_data.starts_with("\x2C\0\0\0\x18\0\0\0"sv)) {
    if (const auto order = avid_order(codec_data)) return *order;
  }
  return track.stored_order.value_or(track.tag == "MJPG" ? FieldOrder::bottom_first
                                                         : FieldOrder::top_first);
}

/// False for a packet that is one whole JPEG. One that breaks off might have had a second.
bool may_hold_two(Bytes packet) {
  Splitter splitter;
  splitter.push(packet);
  const bool first_is_whole = splitter.next().has_value();
  splitter.finish();
  return !first_is_whole || splitter.next().has_value();
}

} // namespace

FieldLayout::FieldLayout(const Track& track, const ReaderOptions& options)
    : track_height_{track.height}, is_avid_{track.tag == "AVRn" || track.tag == "AVDJ"},
      order_of_two_{order_in_track(track)}, override_{options.field_order}, limits_{options.limits},
      order_{override_.value_or(FieldOrder::progressive)} {}

void FieldLayout::apply(Packet& packet) {
  if (!is_decided_) decide(packet.data);
  packet.field_order = order_;
  packet.hidden_rows = hidden_rows_;
}

void FieldLayout::decide(Bytes packet) try {
  int height = probe(packet, limits_).height;
  is_decided_ = true;
  // The height alone is not enough: some cameras write one size in the header and record another.
  if (!override_ && height < track_height_ - track_height_ / 4 && may_hold_two(packet))
    order_ = order_in_comment(packet).value_or(order_of_two_);
  if (order_ != FieldOrder::progressive) height *= 2;
  if (is_avid_ && track_height_ > 0) hidden_rows_ = std::max(height - track_height_, 0);
} catch (const Error&) {
  // The decoder fails this packet whatever is decided, and says why.
}

} // namespace mjpegcl::input
