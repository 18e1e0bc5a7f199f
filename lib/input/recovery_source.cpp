// Finds the JPEGs in a file whose container is of no use, such as a movie that has lost its index.
//
// The splitter alone would not do. It takes every marker as evidence of a frame, and quiet audio is
// full of markers: a sample of -40 after any other small negative one gives the bytes FF D8 FF. So
// frames are first found by their complete headers, and the splitter only finds where each one
// ends.
#include "input/source.hpp"
#include "jpeg/markers.hpp"

#include <mjpegcl/splitter.hpp>
#include <mjpegcl/stream_parser.hpp>

#include <deque>

namespace mjpegcl::input {
namespace {

using namespace jpeg;

constexpr std::string_view start_of_image = "\xFF\xD8\xFF";
/// Headers are shorter than this, even with EXIF, a profile and a preview.
constexpr std::size_t longest_header = std::size_t{1} << 20;

struct Headers {
  std::size_t end = 0;
  std::string_view frame_header{};
};

/// T.81 B.2.2 and B.2.3: the lengths of these two headers follow from their number of components.
bool has_plausible_length(std::uint8_t code, Bytes segment) {
  const auto has_length = [&](std::size_t count_at, std::size_t fixed, std::size_t each) {
    constexpr std::size_t most_components = 4;
    return segment.size() > count_at && segment[count_at] <= most_components &&
           segment.size() == fixed + each * segment[count_at];
  };
  return is_frame_header(code) ? has_length(9, 10, 3) : code != marker::sos || has_length(4, 8, 2);
}

/// Returns the headers that begin with the SOI at `start`, or nothing unless segments follow each
/// other without a break up to a scan header.
std::optional<Headers> follow_segments(Bytes bytes, std::size_t start) {
  Headers found;
  for (std::size_t at = start + 2; at + 4 <= bytes.size() && bytes[at] == marker::prefix;) {
    const std::uint8_t code = bytes[at + 1];
    if (code < marker::sof0 || stands_alone(code)) break;
    const std::size_t size = code == marker::prefix ? 1 : 2 + read_u16(&bytes[at + 2]);
    if (size > bytes.size() - at || !has_plausible_length(code, bytes.subspan(at, size))) break;
    if (is_frame_header(code)) found.frame_header = as_text(bytes).substr(at, size);
    found.end = at += size;
    if (code == marker::sos && !found.frame_header.empty()) return found;
  }
  return std::nullopt;
}

/// Like follow_segments(), but rejects a false SOI whose segment lengths happen to lead into a real
/// frame's segments. The real frame's own SOI then lies inside the false headers.
std::optional<Headers> headers_at(Bytes bytes, std::size_t start) {
  const std::optional<Headers> outer = follow_segments(bytes, start);
  if (!outer) return std::nullopt;
  const std::string_view text = as_text(bytes).substr(0, outer->end);
  for (std::size_t at = start; (at = text.find(start_of_image, at + 2)) != text.npos;) {
    if (follow_segments(bytes, at).value_or(Headers{}).end == outer->end) return std::nullopt;
  }
  return outer;
}

class RecoverySource final : public Source {
public:
  RecoverySource(std::unique_ptr<ByteStream> stream, const Limits& limits)
      : stream_{std::move(stream)}, limits_{limits} {
    stream_->remember_nothing();
  }

  std::optional<Packet> next() override {
    while (ready_.empty() && !has_ended_) find_next_frame();
    if (ready_.empty()) return std::nullopt;
    Packet packet = std::move(ready_.front());
    ready_.pop_front();
    return packet;
  }

  void describe(StreamInfo& info) const override {
    info.container = "raw";
    info.is_live = !stream_->size();
  }

private:
  [[nodiscard]] Bytes unread() const { return Bytes{buffer_}.subspan(begin_); }

  /// Returns false at the end of the input.
  bool read_more() {
    constexpr std::size_t step = 4 * longest_header;
    buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(begin_));
    begin_ = 0;
    const std::size_t before = buffer_.size();
    buffer_.resize(before + step);
    buffer_.resize(before + stream_->read(std::span{buffer_}.subspan(before)));
    return buffer_.size() > before;
  }

  /// Consumes the bytes up to the next frame's start. They begin with a frame, except at the start
  /// of the input, and after a stretch that was too long to keep.
  void find_next_frame() {
    for (std::size_t from = frame_header_.empty() ? 0 : header_bytes_;;) {
      const std::size_t at = as_text(unread()).find(start_of_image, from);
      const std::size_t needed = std::min(at, unread().size()) + longest_header;
      if (!is_read_whole_ && unread().size() < needed) {
        if (at == std::string_view::npos) from = std::max(from + 2, unread().size()) - 2;
        if (from / 2 > limits_.max_packet_bytes) return take(from, {});
        is_read_whole_ = !read_more();
      } else if (at == std::string_view::npos) {
        has_ended_ = true;
        return take(unread().size(), {});
      } else if (const std::optional<Headers> headers = headers_at(unread(), at)) {
        return take(at, *headers);
      } else {
        from = at + 2;
      }
    }
  }

  /// Consumes `size` bytes, and queues the frame that they begin with, if any. `next` holds the
  /// headers of the frame that follows them.
  void take(std::size_t size, const Headers& next) {
    const Bytes stretch = unread().first(size);
    const std::uint64_t offset = stream_->position() - unread().size();
    std::size_t frame_bytes = 0;
    if (!frame_header_.empty()) {
      Splitter splitter{limits_};
      splitter.push(stretch);
      splitter.finish();
      Packet packet = splitter.next().value_or(Packet{});
      frame_bytes = std::min<std::size_t>(packet.tag + packet.data.size(), size);
      packet.tag += offset;
      if (parser_.complete(packet)) ready_.push_back(std::move(packet));
    }

    // If this video's frame header occurs in the remaining bytes, it belongs to a frame whose start
    // is damaged.
    const std::string_view known = frame_header_.empty() ? next.frame_header : frame_header_;
    const std::string_view text = as_text(stretch);
    for (std::size_t at = frame_bytes; !known.empty() && (at = text.find(known, at)) != text.npos;
         ++at) {
      ready_.push_back({.tag = offset + at, .loss = Loss{"its headers are damaged"}});
    }
    frame_header_ = next.frame_header;
    header_bytes_ = next.end - std::min(next.end, size);
    begin_ += size;
  }

  std::unique_ptr<ByteStream> stream_;
  Limits limits_;
  StreamParser parser_;
  std::vector<std::uint8_t> buffer_;
  std::size_t begin_ = 0;
  bool is_read_whole_ = false;
  bool has_ended_ = false;
  /// The frame header of the frame that the unread bytes begin with. Empty if they do not begin
  /// with one.
  std::string frame_header_;
  std::size_t header_bytes_ = 0;
  std::deque<Packet> ready_;
};

} // namespace

std::unique_ptr<Source> open_for_recovery(std::unique_ptr<ByteStream> stream,
                                          const ReaderOptions& options) {
  return std::make_unique<RecoverySource>(std::move(stream), options.limits);
}

} // namespace mjpegcl::input
