// The kinds of input behind a Reader.
#pragma once

#include "input/file_stream.hpp"
#include "input/sniff.hpp"

namespace mjpegcl::input {

/// Its calls are those of Reader, but may throw Interrupted.
class Source {
public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  virtual std::optional<Packet> next() = 0;
  /// Fills in what the source knows.
  virtual void describe(StreamInfo& info) const = 0;
  [[nodiscard]] virtual std::size_t file_index() const { return 0; }
  [[nodiscard]] virtual std::uint64_t missing_frames() const { return 0; }
};

std::unique_ptr<Source> open_raw(std::unique_ptr<ByteStream> stream, const ReaderOptions& options);
/// JPEG files, raw streams and folders, one after another.
std::unique_ptr<Source> open_files(std::span<const std::string> inputs,
                                   const ReaderOptions& options);

// In a build without libavformat these three throw Error.
std::unique_ptr<Source> open_container(std::unique_ptr<ByteStream> stream, const Format& format,
                                       const ReaderOptions& options);
std::unique_ptr<Source> open_rtsp(const std::string& address, const ReaderOptions& options);
std::unique_ptr<ByteStream> open_http(const std::string& address, const ReaderOptions& options);

} // namespace mjpegcl::input
