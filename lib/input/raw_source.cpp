#include "input/read_ahead.hpp"
#include "input/source.hpp"

namespace mjpegcl::input {
namespace {

/// A raw stream, a multipart body or a JPEG file.
class RawSource final : public Source {
public:
  RawSource(std::unique_ptr<ByteStream> stream, const Limits& limits)
      : stream_{std::move(stream)}, splitter_{limits},
        most_leading_junk_{std::max(limits.max_packet_bytes, Limits{}.max_packet_bytes)} {
    const auto* file = dynamic_cast<const FileStream*>(stream_.get());
    if (const auto size = stream_->size(); file != nullptr && size) {
      read_ahead_.emplace(*file, *size);
    } else {
      buffer_.resize(std::size_t{256} << 10);
    }
  }

  std::optional<Packet> next() override {
    while (true) {
      if (auto packet = splitter_.next()) {
        has_frames_ = true;
        stream_->note_frame();
        return packet;
      }
      if (is_finished_) return {};
      // Twice the limit: the first frame may start late and be long.
      if (!has_frames_ && bytes_read_ / 2 > most_leading_junk_) {
        throw Error{ErrorCode::invalid_data, stream_->name() + ": no JPEG frame in the first " +
                                                 std::to_string(bytes_read_ >> 20) + " MB"};
      }
      const std::size_t count = read_more();
      bytes_read_ += count;
      is_finished_ = count == 0;
      if (is_finished_) splitter_.finish();
    }
  }

  void describe(StreamInfo& info) const override {
    info.container = "raw";
    info.is_live = !stream_->size();
  }

private:
  std::size_t read_more() {
    if (!read_ahead_) {
      const std::size_t count = stream_->read(buffer_);
      splitter_.push(Bytes{buffer_}.first(count));
      return count;
    }
    const auto block = read_ahead_->next();
    if (!block) return 0;
    splitter_.push(block->piece);
    return block->size;
  }

  std::unique_ptr<ByteStream> stream_;
  std::optional<ReadAhead> read_ahead_;
  std::vector<std::uint8_t> buffer_;
  Splitter splitter_;
  std::size_t most_leading_junk_;
  std::uint64_t bytes_read_ = 0;
  bool has_frames_ = false;
  bool is_finished_ = false;
};

} // namespace

std::unique_ptr<Source> open_raw(std::unique_ptr<ByteStream> stream, const ReaderOptions& options) {
  return std::make_unique<RawSource>(std::move(stream), options.limits);
}

} // namespace mjpegcl::input
