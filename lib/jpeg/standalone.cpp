#include <mjpegcl/probe.hpp>

#include "jpeg/header.hpp"
#include "jpeg/markers.hpp"
#include "jpeg/standard_tables.hpp"

#include <numeric>
#include <set>

namespace mjpegcl {
namespace {

using namespace jpeg;
using Buffer = std::vector<std::uint8_t>;

void append(Buffer& out, Bytes bytes) {
  out.insert(out.end(), bytes.begin(), bytes.end());
}

/// Adds the class and number of each table in the body of a DHT segment that has been parsed.
void list_tables(Bytes body, std::set<std::uint8_t>& names) {
  while (!body.empty()) {
    names.insert(body[0]);
    const Bytes counts = body.subspan(1, HuffmanSpec::lengths);
    body = body.subspan(std::reduce(counts.begin(), counts.end(), 1 + counts.size()));
  }
}

/// Adds the standard tables that the first scan uses and the frame has not defined.
void append_missing_tables(Buffer& out, Bytes scan_header, std::set<std::uint8_t> defined) {
  constexpr std::uint8_t ac_class = 0x10;
  const std::array<Bytes, 2> dc_tables{standard::luma_dc, standard::chroma_dc};
  const std::array<Bytes, 2> ac_tables{standard::luma_ac, standard::chroma_ac};
  const auto add = [&](std::uint8_t table_class, std::size_t number) {
    const auto name = static_cast<std::uint8_t>(table_class | number);
    if (number >= dc_tables.size() || !defined.insert(name).second) return;
    const Bytes table = (table_class == ac_class ? ac_tables : dc_tables)[number];
    const auto length = static_cast<std::uint8_t>(3 + table.size());
    out.insert(out.end(), {marker::prefix, marker::dht, 0, length, name});
    append(out, table);
  };
  for (std::size_t component = 0; component < scan_header[0]; ++component) {
    const std::uint8_t selectors = scan_header[2 + 2 * component];
    add(0, selectors / 16);
    add(ac_class, selectors % 16);
  }
}

void append_whole(Buffer& out, const Header& header, Bytes scan) {
  const Bytes segments = header.jpeg.first(header.jpeg.size() - header.scan.size());
  std::set<std::uint8_t> defined;
  std::size_t at = 0;
  for (; at = find_marker(segments, at), segments[at + 1] != marker::sos;) {
    const std::uint8_t code = segments[at + 1];
    const std::size_t length = stands_alone(code) ? 0 : std::max(read_u16(&segments[at + 2]), 2);
    if (code == marker::dht) list_tables(segments.subspan(at + 4, length - 2), defined);
    at += 2 + length;
  }
  append(out, segments.first(at));
  if (header.process == "baseline" || header.process == "extended") {
    append_missing_tables(out, segments.subspan(at + 4), std::move(defined));
  }
  append(out, segments.subspan(at));
  append(out, scan);
  if (as_text(scan).rfind("\xFF\xD9") == std::string_view::npos) {
    out.insert(out.end(), {marker::prefix, marker::eoi});
  }
}

} // namespace

std::vector<std::uint8_t> standalone_jpeg(const Packet& packet, const Limits& limits) {
  if (packet.loss) throw Error{ErrorCode::frames_lost, packet.loss->cause};
  const Header first = parse_header(packet.data, limits);
  const Bytes second = packet.field_order != FieldOrder::progressive ? next_jpeg(first) : Bytes{};
  Buffer out;
  append_whole(out, first, first.scan.first(first.scan.size() - second.size()));
  if (second.empty()) return out;
  try {
    const Header header = parse_header(second, limits);
    append_whole(out, header, header.scan);
  } catch (const Error&) {
    append(out, second); // The second field is damaged, so it is copied unchanged.
  }
  return out;
}

} // namespace mjpegcl
