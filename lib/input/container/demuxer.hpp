// libavformat, reading from a ByteStream.
#pragma once

#include "input/container/indexed_frames.hpp"
#include "input/container/libav.hpp"
#include "input/sniff.hpp"

#include <deque>

namespace mjpegcl::input {

/// A packet of any track.
struct Demuxed {
  std::shared_ptr<AVPacket> packet;
  /// Where the packet begins and ends in the file. ASF cuts packets into fragments, so there this
  /// range also holds the fragments' headers and some padding.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  Bytes data{}; ///< The packet's bytes. The AVPacket's own buffer may not have been filled in.
  std::shared_ptr<const void> owner{};
};

/// Demuxes a ByteStream. libavformat is never given a file name or URL that it could interpret, and
/// may not open anything by itself. All calls throw what the stream throws.
class Demuxer {
public:
  /// Reads the container's header. Throws Error if that fails.
  Demuxer(std::unique_ptr<ByteStream> stream, const Format& format, const ReaderOptions& options);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  /// Returns the next packet that has data. Returns nothing at the end, or if damage hides the
  /// rest.
  std::optional<Demuxed> read();
  /// The packet that read() will give after `count` others. Null if there is none.
  const Demuxed* peek(std::size_t count);

  /// If the stream is a file, reads the frames that `index` lists ahead of time. `index` must
  /// outlive all reading. The container must be one whose frames libavformat passes on without
  /// parsing them, because it will not get their bytes.
  void read_ahead(std::span<const IndexEntry> index, const ReaderOptions& options);

  /// Goes to a packet of the track that is no later than `timestamp`, if it can.
  void seek(const AVStream& track, std::int64_t timestamp);

  [[nodiscard]] AVFormatContext& container() const { return *container_; }
  [[nodiscard]] std::span<AVStream*> tracks() const {
    return {container_->streams, container_->nb_streams};
  }
  /// "mov" for "mov,mp4,m4a,...".
  [[nodiscard]] std::string_view kind() const;
  [[nodiscard]] ByteStream& stream() const { return *stream_; }
  /// How far the file had been read when its header was done.
  [[nodiscard]] std::uint64_t header_end() const { return header_end_; }

private:
  struct Free {
    void operator()(AVIOContext* io) const;
    void operator()(AVFormatContext* container) const { avformat_close_input(&container); }
  };

  void open(const Format& format);
  std::optional<Demuxed> read_from_file();
  Demuxed locate(const std::shared_ptr<AVPacket>& packet);
  [[nodiscard]] std::uint64_t position() const { return avio_seek(io_.get(), 0, SEEK_CUR); }
  int fill(std::span<std::uint8_t> buffer);
  void count_toward_packet(std::size_t bytes);

  /// Runs our side of a callback from libavformat, which no exception may pass through.
  template <typename Call>
  auto run_callback(const Call& call) noexcept -> decltype(call());
  static int read_bytes(void* opaque, std::uint8_t* buffer, int size);
  static std::int64_t seek_bytes(void* opaque, std::int64_t offset, int whence);

  std::unique_ptr<ByteStream> stream_;
  std::optional<IndexedFrames> indexed_frames_;
  /// The frame whose bytes were skipped, and so are missing from the current packet.
  const IndexEntry* skipped_ = nullptr;
  bool follows_skip_ = false; ///< Whether the latest read was skipped.
  std::size_t max_packet_bytes_;
  std::size_t packet_bytes_ = 0; ///< The bytes read so far for the current packet.
  std::exception_ptr failure_;   ///< The exception that a callback caught.
  std::unique_ptr<AVIOContext, Free> io_;
  std::unique_ptr<AVFormatContext, Free> container_;
  std::uint64_t header_end_ = 0;
  std::deque<Demuxed> peeked_;
  bool has_ended_ = false;
};

/// The frames that libavformat knows of in a track. Reading may add to them.
std::span<const AVIndexEntry> index_of(AVStream& track);

} // namespace mjpegcl::input
