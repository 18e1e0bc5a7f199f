#include "input/address.hpp"
#include "input/container_info.hpp"
#include "input/source.hpp"

namespace mjpegcl::input {
namespace {

template <typename T>
T* allocated(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc{};
  return pointer;
}

/// Hands a ByteStream to libavformat, which so never learns a name that it could interpret.
class StreamAdapter {
public:
  StreamAdapter(std::unique_ptr<ByteStream> stream, Supervisor& supervisor, const Limits& limits)
      : stream_{std::move(stream)}, supervisor_{supervisor}, max_packet_bytes_{
                                                                 limits.max_packet_bytes} {
    auto* buffer = static_cast<std::uint8_t*>(allocated(av_malloc(buffer_bytes)));
    io_ = avio_alloc_context(buffer, buffer_bytes, 0, this, read, nullptr,
                             can_seek() ? seek : nullptr);
    if (io_ == nullptr) av_free(buffer);
    allocated(io_);
  }
  StreamAdapter(const StreamAdapter&) = delete;
  StreamAdapter& operator=(const StreamAdapter&) = delete;
  ~StreamAdapter() {
    av_freep(&io_->buffer);
    avio_context_free(&io_);
  }

  [[nodiscard]] AVIOContext* io() const { return io_; }
  [[nodiscard]] bool can_seek() const { return stream_->size().has_value(); }
  void begin_packet() { packet_bytes_ = 0; }
  void note_frame() { stream_->note_frame(); }

private:
  static constexpr int buffer_bytes = 16 << 10;

  /// Reads larger than the buffer go straight into a packet, so this is where one can be stopped
  /// from growing. A packet a little past the limit is left for the decoder to fail by itself.
  void count_toward_packet(std::size_t bytes) {
    constexpr std::size_t leeway = std::size_t{16} << 20;
    packet_bytes_ += bytes;
    if (packet_bytes_ > leeway && packet_bytes_ - leeway > max_packet_bytes_) {
      throw Error{ErrorCode::limit_exceeded, stream_->name() + ": a packet is past the limit of " +
                                                 std::to_string(max_packet_bytes_) + " bytes"};
    }
  }

  static int read(void* opaque, std::uint8_t* buffer, int size) {
    auto& self = *static_cast<StreamAdapter*>(opaque);
    return self.supervisor_.serve([&] {
      constexpr int longest_read = 4 << 20;
      const std::size_t count =
          self.stream_->read({buffer, static_cast<std::size_t>(std::min(size, longest_read))});
      if (size > self.io_->buffer_size) self.count_toward_packet(count);
      return count == 0 ? AVERROR_EOF : static_cast<int>(count);
    });
  }

  static std::int64_t seek(void* opaque, std::int64_t offset, int whence) {
    auto& self = *static_cast<StreamAdapter*>(opaque);
    return self.supervisor_.serve([&]() -> std::int64_t {
      if (whence == AVSEEK_SIZE) return static_cast<std::int64_t>(self.stream_->size().value_or(0));
      if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);
      self.stream_->seek(offset);
      return offset;
    });
  }

  std::unique_ptr<ByteStream> stream_;
  Supervisor& supervisor_;
  std::size_t max_packet_bytes_;
  std::size_t packet_bytes_ = 0;
  AVIOContext* io_ = nullptr;
};

class ContainerSource final : public Source {
public:
  ContainerSource(std::unique_ptr<ByteStream> stream, const Format& format,
                  const ReaderOptions& options)
      : supervisor_{stream->name(), options}, adapter_{std::make_unique<StreamAdapter>(
                                                  std::move(stream), supervisor_, options.limits)},
        // With no protocol allowed, a reference movie can open nothing.
        container_{open("", format, {{"protocol_whitelist", "none"}})}, video_{find_video(
                                                                            *container_,
                                                                            supervisor_.name())},
        layout_{track_of(video_), options}, tally_{*container_, video_} {
    pass_over_other_streams();
  }

  std::optional<Packet> next() override {
    while (const auto read = read_packet()) {
      if (read->stream_index != video_.index || read->size == 0) continue;
      if (read->pts != AV_NOPTS_VALUE || read->dts != AV_NOPTS_VALUE)
        timestamp_ = read->pts != AV_NOPTS_VALUE ? read->pts : read->dts;
      tally_.count(timestamp_);
      if ((read->flags & AV_PKT_FLAG_DISCARD) != 0) continue; // An edit list cuts it out.

      Packet packet{.data = {read->data, static_cast<std::size_t>(read->size)},
                    .owner = read,
                    .timestamp = timestamp_,
                    .tag = read->pos >= 0 ? read->pos : received_bytes_};
      received_bytes_ += packet.data.size();
      layout_.apply(packet);
      return packet;
    }
    if (received_bytes_ == 0 && tally_.listed() != 0) {
      throw Error{ErrorCode::invalid_data,
                  supervisor_.name() + ": it lists frames but holds none" +
                      (is_live()
                           ? "; a movie with its index at the end cannot be read from a pipe, "
                             "or from a server that sends no ranges"
                           : "; it is cut short, or refers to other files")};
    }
    return {};
  }

  void describe(StreamInfo& info) const override {
    describe_stream(*container_, video_, info);
    info.is_live = is_live();
  }

  [[nodiscard]] std::uint64_t missing_frames() const override { return tally_.missing(); }

private:
  struct Close {
    void operator()(AVFormatContext* container) const { avformat_close_input(&container); }
  };
  using Container = std::unique_ptr<AVFormatContext, Close>;

  Container open(const std::string& address, const Format& format, Dictionary settings) {
    const std::string doing = "read it as " + std::string{format.title};
    auto* demuxer = av_find_input_format(format.demuxer);
    if (demuxer == nullptr) supervisor_.check(AVERROR_DEMUXER_NOT_FOUND, doing);

    Container container{allocated(avformat_alloc_context())};
    // Packets stay as the container has them: a parser would part two fields.
    container->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
    container->pb = adapter_->io();
    const int result = supervisor_.run([&] {
      AVFormatContext* opened = container.release(); // A failure frees it.
      const int status = avformat_open_input(&opened, address.c_str(), demuxer, settings.get());
      container.reset(opened);
      return status;
    });
    const bool is_movie = std::string_view{format.demuxer} == "mov";
    if (is_movie && result == AVERROR_INVALIDDATA) {
      throw Error{ErrorCode::invalid_data,
                  supervisor_.name() + ": the index (moov) of this movie is missing or broken"};
    }
    supervisor_.check(result, doing);
    return container;
  }

  void pass_over_other_streams() {
    for (AVStream* stream : std::span{container_->streams, container_->nb_streams}) {
      if (stream != &video_) stream->discard = AVDISCARD_ALL;
    }
  }

  /// Null at the end.
  std::shared_ptr<AVPacket> read_packet() {
    std::shared_ptr<AVPacket> packet{allocated(av_packet_alloc()),
                                     [](AVPacket* done) { av_packet_free(&done); }};
    if (adapter_) adapter_->begin_packet();
    const int result =
        supervisor_.run([&] { return av_read_frame(container_.get(), packet.get()); });
    // A file that breaks off has given all that it holds, and missing_frames() tells the rest.
    if (result == AVERROR_EOF || (result < 0 && tally_.missing() != 0)) return nullptr;
    supervisor_.check(result, "read on");
    adapter_->note_frame();
    return packet;
  }

  [[nodiscard]] bool is_live() const { return !adapter_ || !adapter_->can_seek(); }

  Supervisor supervisor_;
  std::unique_ptr<StreamAdapter> adapter_; ///< Null for rtsp.
  Container container_;
  AVStream& video_;
  FieldLayout layout_;
  Tally tally_;
  std::int64_t timestamp_ = 0;
  std::uint64_t received_bytes_ = 0;
};

} // namespace

std::unique_ptr<Source> open_container(std::unique_ptr<ByteStream> stream, const Format& format,
                                       const ReaderOptions& options) {
  return std::make_unique<ContainerSource>(std::move(stream), format, options);
}

} // namespace mjpegcl::input
