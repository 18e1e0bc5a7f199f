#include "input/container/stray_bytes.hpp"

#include "jpeg/markers.hpp"

#include <algorithm>
#include <cstring>

namespace mjpegcl::input {

using namespace jpeg;

void FrameSignature::learn(Bytes packet) {
  const std::string_view text = as_text(packet);
  if (!text.starts_with("\xFF\xD8\xFF")) return;
  for (std::size_t at = 2; at + 4 <= packet.size() && packet[at] == marker::prefix;) {
    const std::uint8_t code = packet[at + 1];
    const std::size_t size = code == marker::prefix ? 1 : 2 + read_u16(&packet[at + 2]);
    // The marker, eight bytes of fixed fields, and three for one component (T.81 B.2.2).
    constexpr std::size_t shortest_frame_header = 13;
    if (is_frame_header(code) && size >= shortest_frame_header && at + size <= packet.size()) {
      frame_header_ = text.substr(at, size);
      first_bytes_ = text.substr(0, 4);
      return;
    }
    at += size;
  }
}

std::size_t FrameSignature::count_in(Bytes bytes) const {
  std::size_t count = 0;
  while (!frame_header_.empty() && !bytes.empty()) {
    const auto* found = static_cast<const std::uint8_t*>(
        memmem(bytes.data(), bytes.size(), frame_header_.data(), frame_header_.size()));
    if (found == nullptr) break;
    ++count;
    bytes = bytes.subspan(found - bytes.data() + frame_header_.size());
  }
  return count;
}

bool FrameSignature::begins_in(Bytes bytes) const {
  const std::string_view text = as_text(bytes);
  return !first_bytes_.empty() && (text.find(first_bytes_) != text.npos ||
                                   text.ends_with("\xFF\xD8\xFF") || text.ends_with("\xFF\xD8"));
}

bool holds_frame_end(Bytes bytes) {
  return as_text(bytes).find("\xFF\xD9") != std::string_view::npos;
}

std::uint64_t count_nonzero(Bytes bytes) {
  return bytes.size() - std::ranges::count(bytes, 0);
}

void erase_listed(std::span<std::uint8_t> bytes, std::uint64_t offset,
                  std::span<const IndexEntry> entries) {
  std::uint64_t erased = 0; // The entries of a damaged index may overlap.
  for (auto entry = std::ranges::lower_bound(entries, offset, {}, &IndexEntry::offset);
       entry != entries.end() && entry->offset - offset < bytes.size(); ++entry) {
    const std::uint64_t begin = std::max(entry->offset - offset, erased);
    erased = std::clamp<std::uint64_t>(entry->offset - offset + entry->size, begin, bytes.size());
    std::ranges::fill(bytes.subspan(begin, erased - begin), 0);
  }
}

AviChunks walk_avi_chunks(std::span<std::uint8_t> bytes) {
  const auto is_name = [](char letter) { return letter >= ' ' && letter <= 'z'; };
  AviChunks chunks;
  // Data of an odd length is followed by one byte of padding, which is seldom a letter.
  std::size_t at = !bytes.empty() && !is_name(static_cast<char>(bytes[0])) ? 1 : 0;
  while (at + avi_chunk_header_bytes <= bytes.size()) {
    const std::string_view name = as_text(bytes).substr(at, 4);
    const std::size_t size =
        bytes[at + 4] | bytes[at + 5] << 8 | bytes[at + 6] << 16 | std::size_t{bytes[at + 7]} << 24;
    // A list holds its type and then more chunks, and it goes on past these bytes.
    const bool is_list = name == "LIST" || name == "RIFF";
    const std::size_t end = at + avi_chunk_header_bytes + (is_list ? 4 : size);
    if (!std::ranges::all_of(name, is_name) || end > bytes.size()) {
      chunks.stray = bytes.subspan(at);
      break;
    }
    if (name == "JUNK") std::ranges::fill(bytes.subspan(end - size, size), 0);
    if (size == 0 && (name.ends_with("dc") || name.ends_with("db"))) ++chunks.empty_frames;
    at = end + (is_list ? 0 : size % 2);
  }
  return chunks;
}

} // namespace mjpegcl::input
