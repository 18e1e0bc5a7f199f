// The kinds of input behind a Reader.
#pragma once

#include "input/clip/frame_index.hpp"
#include "input/sniff.hpp"

namespace mjpegcl::input {

/// One kind of input. Its functions work like those of Reader, but may throw Interrupted.
class Source {
public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// If the source has no time base, the Reader numbers its packets.
  virtual std::optional<Packet> next() = 0;
  virtual bool wait(std::chrono::nanoseconds /*timeout*/) { return true; }

  /// Fills in what the source knows once it has given its first packet. The frame rate is the one
  /// that the input states.
  virtual void describe(StreamInfo& info) const = 0;
  /// The timestamps of all frames, if a whole index lists them.
  [[nodiscard]] virtual std::vector<std::int64_t> indexed_timestamps() const { return {}; }
  /// Whether the timestamps say only when the frames arrived.
  [[nodiscard]] virtual bool is_timed_by_arrival() const { return false; }
  [[nodiscard]] virtual std::size_t file_index() const { return 0; }
};

/// Opens whatever a Reader's inputs name.
std::unique_ptr<Source> open_source(std::span<const std::string> inputs,
                                    const ReaderOptions& options);

/// Like open_source(), but opens the input only once, even if the options ask for reconnecting.
std::unique_ptr<Source> open_connection(std::span<const std::string> inputs,
                                        const ReaderOptions& options);
std::unique_ptr<Source> open_reconnecting(const std::string& input, const ReaderOptions& options);

/// Fills in the field order and the pixel aspect, where only the first packet shows them.
void describe_by_first_packet(const Packet& first, const ReaderOptions& options, StreamInfo& info);

std::unique_ptr<Source> open_webcam(const std::string& path, const ReaderOptions& options);
std::unique_ptr<Source> open_for_recovery(std::unique_ptr<ByteStream> stream,
                                          const ReaderOptions& options);
std::unique_ptr<Source> open_raw(std::unique_ptr<ByteStream> stream, const ReaderOptions& options);
/// JPEG files, raw streams and folders, one after another.
std::unique_ptr<Source> open_files(std::span<const std::string> inputs,
                                   const ReaderOptions& options);

/// Identifies a container that sniff() has no signature for, if libavformat is sure of it.
std::optional<Format> probe_container(ByteStream& stream);

/// Returns null unless the file is a container with a reliable index. If it is one, also fills in
/// `info`.
std::unique_ptr<FrameIndex> open_container_index(const std::string& path,
                                                 const ReaderOptions& options, StreamInfo& info);

// In a build without libavformat or libcurl, these throw Error.
std::unique_ptr<Source> open_container(std::unique_ptr<ByteStream> stream, const Format& format,
                                       const ReaderOptions& options);
std::unique_ptr<Source> open_rtsp(const std::string& address, const ReaderOptions& options);
std::unique_ptr<ByteStream> open_http(const std::string& address, const ReaderOptions& options);

} // namespace mjpegcl::input
