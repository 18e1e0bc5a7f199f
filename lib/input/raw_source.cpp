#include "input/read_ahead.hpp"
#include "input/source.hpp"
#include "input/time/part_clock.hpp"
#include "jpeg/markers.hpp"

#include <mjpegcl/stream_parser.hpp>

#include <utility>

namespace mjpegcl::input {
namespace {

/// A raw stream, a multipart body or a JPEG file.
class RawSource final : public Source {
public:
  RawSource(std::unique_ptr<ByteStream> stream, const ReaderOptions& options)
      : stream_{std::move(stream)}, splitter_{options.limits},
        most_leading_junk_{std::max(options.limits.max_packet_bytes, Limits{}.max_packet_bytes)} {
    const auto* file = dynamic_cast<const FileStream*>(stream_.get());
    if (file != nullptr && file->size()) {
      read_ahead_.emplace(*file, 0, ReadAhead::Search::markers, options);
    } else {
      buffer_.resize(std::size_t{256} << 10);
    }
  }

  std::optional<Packet> next() override {
    while (auto packet = split_off_packet()) {
      if (!packet->loss) stream_->note_frame();
      if (is_rest_of_joined_frame(*packet)) continue;
      const std::vector<std::uint8_t> header = part_header(*packet);
      if (!parser_.complete(*packet)) continue;
      if (!std::exchange(has_given_frame_, true)) choose_clock(jpeg::as_text(header));
      if (clock_) packet->timestamp = clock_->stamp(jpeg::as_text(header));
      return packet;
    }
    return {};
  }

  void describe(StreamInfo& info) const override {
    info.container = "raw";
    info.is_live = is_live();
    if (clock_) info.time_base = PartClock::time_base;
  }

  [[nodiscard]] bool is_timed_by_arrival() const override { return is_timed_by_arrival_; }

private:
  [[nodiscard]] bool is_live() const { return !stream_->size(); }

  /// Whether `packet` is the rest of a frame that was under way when the reader joined a live
  /// stream. That is not a loss. In a file, the same bytes are more likely a first frame whose
  /// start was overwritten.
  [[nodiscard]] bool is_rest_of_joined_frame(const Packet& packet) const {
    return is_live() && packets_split_ == 1 && !jpeg::as_text(packet.data).starts_with("\xFF\xD8");
  }

  /// Returns the bytes just before a packet, if they may hold its timestamp.
  std::vector<std::uint8_t> part_header(const Packet& packet) {
    if (has_given_frame_ && !clock_) return {};
    constexpr std::uint64_t longest_header = 1024;
    // A lost frame's offset is that of the boundary ahead of it.
    const std::uint64_t end =
        packet.loss ? std::min(packet.tag + longest_header, bytes_read_) : packet.tag;
    const std::uint64_t begin = std::max(latest_end_, end - std::min(end, longest_header));
    std::vector<std::uint8_t> header = stream_->reread(begin, end - std::min(begin, end));
    latest_end_ = packet.tag + packet.data.size();
    stream_->forget_before(latest_end_);
    return header;
  }

  /// Decides whether frames get timestamps. Bare JPEGs in a pipe get none, because the program that
  /// writes them may work at any speed.
  void choose_clock(std::string_view header) {
    const bool is_camera = stream_->is_camera() || (is_live() && is_part_header(header));
    const bool states_time = part_timestamp(header).has_value();
    is_timed_by_arrival_ = is_camera && !states_time;
    if (is_camera || states_time) {
      clock_.emplace(is_live());
    } else {
      stream_->remember_nothing();
    }
  }

  std::optional<Packet> split_off_packet() {
    while (true) {
      if (auto packet = splitter_.next()) {
        ++packets_split_;
        return packet;
      }
      if (is_finished_) return {};
      // Junk may take up twice the packet limit, because the first frame may both start late and be
      // long.
      if (packets_split_ == 0 && bytes_read_ / 2 > most_leading_junk_) {
        throw Error{ErrorCode::invalid_data, stream_->name() + ": no JPEG frame in the first " +
                                                 std::to_string(bytes_read_ >> 20) + " MB"};
      }
      const std::size_t count = read_more();
      bytes_read_ += count;
      is_finished_ = count == 0;
      if (is_finished_) splitter_.finish();
    }
  }

  std::size_t read_more() {
    if (!read_ahead_) {
      const std::size_t count = stream_->read(buffer_);
      splitter_.push(Bytes{buffer_}.first(count));
      return count;
    }
    const auto block = read_ahead_->next();
    if (!block) return 0;
    splitter_.push(block->piece.value());
    return block->bytes.size() - block->overlap;
  }

  std::unique_ptr<ByteStream> stream_;
  std::optional<ReadAhead> read_ahead_;
  std::vector<std::uint8_t> buffer_;
  Splitter splitter_;
  std::size_t most_leading_junk_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t packets_split_ = 0;
  bool is_finished_ = false;

  StreamParser parser_;
  bool has_given_frame_ = false;
  std::optional<PartClock> clock_;
  bool is_timed_by_arrival_ = false;
  std::uint64_t latest_end_ = 0; ///< The stream offset at which the latest packet ended.
};

} // namespace

std::unique_ptr<Source> open_raw(std::unique_ptr<ByteStream> stream, const ReaderOptions& options) {
  return std::make_unique<RawSource>(std::move(stream), options);
}

} // namespace mjpegcl::input
