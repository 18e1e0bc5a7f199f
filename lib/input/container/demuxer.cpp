#include "input/container/demuxer.hpp"

#include "input/source.hpp"

#include <array>
#include <utility>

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
auto Demuxer::run_callback(const Call& call) noexcept -> decltype(call()) {
  try {
    if (!failure_) return call();
  } catch (...) {
    failure_ = std::current_exception();
  }
  return AVERROR_EXIT;
}

int Demuxer::read_bytes(void* opaque, std::uint8_t* buffer, int size) {
  auto& self = *static_cast<Demuxer*>(opaque);
  return self.run_callback([&] { return self.fill({buffer, static_cast<std::size_t>(size)}); });
}

/// A read that is larger than libavformat's own buffer goes straight into a packet.
int Demuxer::fill(std::span<std::uint8_t> buffer) {
  const auto size = static_cast<int>(buffer.size());
  const bool is_for_packet = size > io_->buffer_size;
  if (is_for_packet && indexed_frames_) {
    skipped_ = indexed_frames_->frame_ending_with(stream_->position(), size);
    if (skipped_ != nullptr) {
      stream_->seek(stream_->position() + size);
      follows_skip_ = true;
      return size;
    }
  }
  // After a skipped frame, libavformat needs little more than the next frame's chunk header, so the
  // read is kept short.
  const std::size_t most = std::exchange(follows_skip_, false) && !is_for_packet ? 256 : 4 << 20;
  const std::size_t count = stream_->read(buffer.first(std::min(buffer.size(), most)));
  if (is_for_packet) count_toward_packet(count);
  return count == 0 ? AVERROR_EOF : static_cast<int>(count);
}

std::int64_t Demuxer::seek_bytes(void* opaque, std::int64_t offset, int whence) {
  auto& self = *static_cast<Demuxer*>(opaque);
  return self.run_callback([&]() -> std::int64_t {
    if (whence == AVSEEK_SIZE) return static_cast<std::int64_t>(self.stream_->size().value_or(0));
    if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);
    self.stream_->seek(offset);
    return offset;
  });
}

/// Stops a packet from growing without bound. A packet that is only a little past the limit is let
/// through, so that the decoder fails just that frame.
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
  require_library(libavformat, stream_->name());
  if (options.silence_libavformat) av_log_set_level(AV_LOG_QUIET);
  auto* buffer = static_cast<std::uint8_t*>(allocated(av_malloc(buffer_bytes)));
  io_.reset(avio_alloc_context(buffer, buffer_bytes, 0, this, read_bytes, nullptr,
                               stream_->size() ? seek_bytes : nullptr));
  if (!io_) av_free(buffer);
  allocated(io_.get());
  open(format);
  header_end_ = position();
}

void Demuxer::open(const Format& format) {
  container_.reset(allocated(avformat_alloc_context()));
  container_->pb = io_.get();
  // Packets must stay as the container stores them. libavformat's parser would split a packet of
  // two fields.
  container_->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
  // With no protocol allowed, a playlist or a reference movie can open nothing.
  int result = av_opt_set(container_.get(), "protocol_whitelist", "none", 0);
  auto* demuxer = av_find_input_format(format.demuxer);
  if (demuxer == nullptr) result = AVERROR_DEMUXER_NOT_FOUND;
  if (result >= 0) {
    // avformat_open_input() frees the context if it fails.
    AVFormatContext* opened = container_.release();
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

void Demuxer::read_ahead(std::span<const IndexEntry> index, const ReaderOptions& options) {
  if (const auto* file = dynamic_cast<const FileStream*>(stream_.get())) {
    indexed_frames_.emplace(*file, index, options);
  }
}

void Demuxer::seek(const AVStream& track, std::int64_t timestamp) {
  peeked_.clear();
  has_ended_ = av_seek_frame(container_.get(), track.index, timestamp, AVSEEK_FLAG_BACKWARD) < 0;
  if (failure_) std::rethrow_exception(failure_);
}

std::optional<Demuxed> Demuxer::read_from_file() {
  std::shared_ptr<AVPacket> packet{allocated(av_packet_alloc()),
                                   [](AVPacket* done) { av_packet_free(&done); }};
  // A demuxer that fails on one packet may well read the next, so reading goes on after a failure.
  // In a movie, a damaged index entry even looks like the end of the file. The LossDetector later
  // reports the frames that are skipped here.
  constexpr int most_failures = 16;
  for (int failures = 0; !has_ended_;) {
    packet_bytes_ = 0;
    skipped_ = nullptr;
    const int result = av_read_frame(container_.get(), packet.get());
    if (failure_) std::rethrow_exception(failure_);
    if (result == AVERROR(ENOMEM)) throw std::bad_alloc{};
    if (result >= 0 && packet->size > 0) {
      stream_->note_frame();
      return locate(packet);
    }
    av_packet_unref(packet.get());
    failures = result < 0 ? failures + 1 : 0;
    has_ended_ = failures == most_failures || (result == AVERROR_EOF && kind() != "mov");
  }
  return {};
}

Demuxed Demuxer::locate(const std::shared_ptr<AVPacket>& packet) {
  const auto size = static_cast<std::size_t>(packet->size);
  Demuxed demuxed{.packet = packet, .data = {packet->data, size}, .owner = packet};
  if (packet->pos < 0 || container_->packet_size != 0) {
    demuxed.end = position();
    demuxed.begin = demuxed.end - std::min<std::uint64_t>(demuxed.end, size);
  } else {
    // In Matroska the position is that of the block's track number, timestamp and flags.
    demuxed.begin = packet->pos + (kind() == "matroska" ? 4 : 0);
    demuxed.end = demuxed.begin + size;
  }
  if (skipped_ != nullptr && indexed_frames_) {
    // In a damaged file, a packet may end with a listed frame and yet begin somewhere else.
    const bool is_that_frame = demuxed.begin == skipped_->offset && size == skipped_->size;
    Packet bytes = is_that_frame ? indexed_frames_->take(*skipped_)
                                 : Packet::from(stream_->reread(demuxed.begin, size));
    demuxed.data = bytes.data;
    demuxed.owner = std::move(bytes.owner);
  }
  return demuxed;
}

std::string_view Demuxer::kind() const {
  const std::string_view names = container_->iformat->name;
  return names.substr(0, names.find(','));
}

std::span<const AVIndexEntry> index_of(AVStream& track) {
#if MJPEGCL_HAS_INDEX_FUNCTIONS
  return {avformat_index_get_entry(&track, 0),
          static_cast<std::size_t>(avformat_index_get_entries_count(&track))};
#else
  return {track.index_entries, static_cast<std::size_t>(track.nb_index_entries)};
#endif
}

std::optional<Format> probe_container(ByteStream& stream) {
  // A raw stream that starts in mid-frame comes here too, and must be read without the library.
  if (!can_load(libavformat)) return {};
  constexpr std::size_t probe_bytes = 2048;
  const Bytes head = stream.peek(probe_bytes);
  std::vector<std::uint8_t> padded(head.size() + AVPROBE_PADDING_SIZE);
  std::ranges::copy(head, padded.begin());
  AVProbeData data{"", padded.data(), static_cast<int>(head.size()), nullptr};
  // A high score is required. A raw stream that starts in mid-frame looks like random bytes, and
  // those now and then earn a low score for some format.
  int score = AVPROBE_SCORE_MIME - 1;
  const AVInputFormat* found = av_probe_input_format2(&data, 1, &score);
  if (found == nullptr) return {};

  const std::string_view name = found->name;
  // Our own splitter reads these formats.
  if (name == "mpjpeg" || name == "mjpeg" || name == "jpeg_pipe") return {};
  const bool is_container = (found->flags & AVFMT_NOFILE) == 0 && !name.ends_with("_pipe");
  return Format{found->long_name != nullptr ? found->long_name : name,
                is_container ? found->name : nullptr};
}

} // namespace mjpegcl::input
