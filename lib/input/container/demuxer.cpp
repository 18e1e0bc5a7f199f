#include "input/container/demuxer.hpp"

#include "input/source.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <array>

namespace mjpegcl::input {
namespace {

constexpr int buffer_bytes = 16 << 10;

template <typename T>
T* allocated(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc{};
  return pointer;
}

} // namespace

void Demuxer::Free::operator()(AVIOContext* io) const {
  av_freep(&io->buffer);
  avio_context_free(&io);
}

template <typename Call>
auto Demuxer::serve(const Call& call) noexcept -> decltype(call()) {
  try {
    if (!failure_) return call();
  } catch (...) {
    failure_ = std::current_exception();
  }
  return AVERROR_EXIT;
}

int Demuxer::read_bytes(void* opaque, std::uint8_t* buffer, int size) {
  auto& self = *static_cast<Demuxer*>(opaque);
  return self.serve([&] {
    constexpr int longest_read = 4 << 20;
    const std::size_t count =
        self.stream_->read({buffer, static_cast<std::size_t>(std::min(size, longest_read))});
    if (size > self.io_->buffer_size) self.count_toward_packet(count);
    return count == 0 ? AVERROR_EOF : static_cast<int>(count);
  });
}

std::int64_t Demuxer::seek_bytes(void* opaque, std::int64_t offset, int whence) {
  auto& self = *static_cast<Demuxer*>(opaque);
  return self.serve([&]() -> std::int64_t {
    if (whence == AVSEEK_SIZE) return static_cast<std::int64_t>(self.stream_->size().value_or(0));
    if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);
    self.stream_->seek(offset);
    return offset;
  });
}

/// Reads larger than the buffer go straight into a packet, so this is where one can be stopped
/// from growing. A packet a little past the limit is left for the decoder to fail by itself.
void Demuxer::count_toward_packet(std::size_t bytes) {
  constexpr std::size_t leeway = std::size_t{16} << 20;
  packet_bytes_ += bytes;
  if (packet_bytes_ > leeway && packet_bytes_ - leeway > max_packet_bytes_) {
    throw Error{ErrorCode::limit_exceeded, stream_->name() + ": a packet is past the limit of " +
                                               std::to_string(max_packet_bytes_) + " bytes"};
  }
}

Demuxer::Demuxer(std::unique_ptr<ByteStream> stream, const Format& format,
                 const ReaderOptions& options)
    : stream_{std::move(stream)}, max_packet_bytes_{options.limits.max_packet_bytes} {
  if (options.silence_libavformat) av_log_set_level(AV_LOG_QUIET);
  auto* buffer = static_cast<std::uint8_t*>(allocated(av_malloc(buffer_bytes)));
  io_.reset(avio_alloc_context(buffer, buffer_bytes, 0, this, read_bytes, nullptr,
                               stream_->size() ? seek_bytes : nullptr));
  if (!io_) av_free(buffer);
  allocated(io_.get());
  open(format);
  header_end_ = avio_tell(io_.get());
}

void Demuxer::open(const Format& format) {
  container_.reset(allocated(avformat_alloc_context()));
  container_->pb = io_.get();
  // Packets stay as the container has them: a parser would part two fields.
  container_->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
  // With no protocol allowed, a playlist or a reference movie can open nothing.
  int result = av_opt_set(container_.get(), "protocol_whitelist", "none", 0);
  auto* demuxer = av_find_input_format(format.demuxer);
  if (demuxer == nullptr) result = AVERROR_DEMUXER_NOT_FOUND;
  if (result >= 0) {
    AVFormatContext* opened = container_.release(); // A failure frees it.
    result = avformat_open_input(&opened, "", demuxer, nullptr);
    container_.reset(opened);
  }
  if (failure_) std::rethrow_exception(failure_);
  if (result >= 0) return;

  if (std::string_view{format.demuxer} == "mov" && result == AVERROR_INVALIDDATA) {
    throw Error{ErrorCode::invalid_data,
                stream_->name() + ": the index (moov) of this movie is missing or broken; if its "
                                  "recording was killed, --recover finds the frames"};
  }
  std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
  av_strerror(result, cause.data(), cause.size());
  throw Error{result == AVERROR_INVALIDDATA ? ErrorCode::invalid_data : ErrorCode::io,
              stream_->name() + ": cannot read it as " + std::string{format.title} + ": " +
                  cause.data()};
}

std::optional<Demuxed> Demuxer::read() {
  if (peeked_.empty()) return read_from_file();
  Demuxed oldest = std::move(peeked_.front());
  peeked_.pop_front();
  return oldest;
}

const Demuxed* Demuxer::peek(std::size_t count) {
  while (peeked_.size() <= count) {
    std::optional<Demuxed> next = read_from_file();
    if (!next) return nullptr;
    peeked_.push_back(std::move(*next));
  }
  return &peeked_[count];
}

void Demuxer::seek(const AVStream& track, std::int64_t timestamp) {
  peeked_.clear();
  has_ended_ = av_seek_frame(container_.get(), track.index, timestamp, AVSEEK_FLAG_BACKWARD) < 0;
  if (failure_) std::rethrow_exception(failure_);
}

std::optional<Demuxed> Demuxer::read_from_file() {
  std::shared_ptr<AVPacket> packet{allocated(av_packet_alloc()),
                                   [](AVPacket* done) { av_packet_free(&done); }};
  // A demuxer that fails on one packet may well read the next. In a movie, a damaged entry of the
  // index even looks like the end of the file. What is passed over here is told as a loss later.
  constexpr int most_failures = 16;
  for (int failures = 0; !has_ended_;) {
    packet_bytes_ = 0;
    const int result = av_read_frame(container_.get(), packet.get());
    if (failure_) std::rethrow_exception(failure_);
    if (result == AVERROR(ENOMEM)) throw std::bad_alloc{};
    if (result >= 0 && packet->size > 0) {
      stream_->note_frame();
      return locate(std::move(packet));
    }
    av_packet_unref(packet.get());
    failures = result < 0 ? failures + 1 : 0;
    has_ended_ = failures == most_failures || (result == AVERROR_EOF && kind() != "mov");
  }
  return {};
}

Demuxed Demuxer::locate(std::shared_ptr<AVPacket> packet) const {
  const auto size = static_cast<std::uint64_t>(packet->size);
  if (packet->pos < 0 || container_->packet_size != 0) {
    const std::uint64_t end = avio_tell(io_.get());
    return {std::move(packet), end - std::min(end, size), end};
  }
  // In Matroska the position is that of the block's track number, timestamp and flags.
  const std::uint64_t begin = packet->pos + (kind() == "matroska" ? 4 : 0);
  return {std::move(packet), begin, begin + size};
}

std::string_view Demuxer::kind() const {
  const std::string_view names = container_->iformat->name;
  return names.substr(0, names.find(','));
}

std::span<const AVIndexEntry> index_of(AVStream& track) {
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(58, 78, 100)
  return {avformat_index_get_entry(&track, 0),
          static_cast<std::size_t>(avformat_index_get_entries_count(&track))};
#else
  return {track.index_entries, static_cast<std::size_t>(track.nb_index_entries)};
#endif
}

std::optional<Format> probe_container(ByteStream& stream) {
  constexpr std::size_t probe_bytes = 2048;
  const Bytes head = stream.peek(probe_bytes);
  std::vector<std::uint8_t> padded(head.size() + AVPROBE_PADDING_SIZE);
  std::ranges::copy(head, padded.begin());
  AVProbeData data{"", padded.data(), static_cast<int>(head.size()), nullptr};
  // A raw stream that starts in mid-frame is random bytes, which earn a low score now and then.
  int score = AVPROBE_SCORE_MIME - 1;
  const AVInputFormat* found = av_probe_input_format2(&data, 1, &score);
  if (found == nullptr) return {};

  const std::string_view name = found->name;
  if (name == "mpjpeg" || name == "mjpeg" || name == "jpeg_pipe") return {}; // The splitter's.
  const bool is_container = (found->flags & AVFMT_NOFILE) == 0 && !name.ends_with("_pipe");
  return Format{found->long_name != nullptr ? found->long_name : name,
                is_container ? found->name : nullptr};
}

} // namespace mjpegcl::input
