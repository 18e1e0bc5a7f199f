// Packets from files, folders, pipes and cameras. Link mjpegcl::input for it.
//
//   mjpegcl::Reader reader{"clip.avi"};
//   mjpegcl::Decoder decoder;
//   while (auto frame = reader.decode(decoder)) show(*frame);
#pragma once

#include <mjpegcl/decoder.hpp>

#include <vector>

namespace mjpegcl {

/// Both numbers are positive.
struct Ratio {
  int numerator = 1;
  int denominator = 1;

  bool operator==(const Ratio&) const = default;
};

/// A value that tells what an input says of itself. What it does not state is unset.
struct StreamInfo {
  std::string name{};      ///< As display_name() gives it.
  std::string container{}; ///< "raw", "files", "avi", "mov" (MP4 too), "matroska" or "rtsp".
  std::vector<std::string> files{}; ///< All that are read; none for `-` or an address.
  bool is_live = false;             ///< A pipe or a camera, which may never end.

  std::optional<std::uint64_t> frame_count{};
  std::optional<Ratio> frame_rate{};
  /// Seconds in one unit of Packet::timestamp. Unset: timestamps count the frames.
  std::optional<Ratio> time_base{};
  /// Timestamps run from zero to this. An AVI states it, and may begin and end with empty chunks.
  std::optional<std::int64_t> duration{};
  std::optional<Ratio> pixel_aspect{};
  int rotation = 0; ///< Degrees clockwise that a player turns the picture by. It is not applied.
  /// Which field is the earlier, whether a packet holds them as two JPEGs or woven in one.
  FieldOrder field_order = FieldOrder::progressive;
};

struct ReaderOptions {
  /// Overrides the container. In a raw stream or a list of files, two JPEGs then make one frame.
  std::optional<FieldOrder> field_order{};
  /// How long an http or rtsp address may keep silent. Files and pipes may take any time.
  std::chrono::milliseconds timeout{10'000};
  /// Asked about ten times a second while the reader waits. True ends the stream there.
  std::function<bool()> interrupted{};
  Limits limits{};
  /// libavformat has one log for the whole process, which goes to standard error and may show
  /// passwords. An app that has set it up for itself keeps it by saying false.
  bool silence_libavformat = true;
};

/// The name of an input, for messages: an address loses all that could be a password.
MJPEGCL_API std::string display_name(std::string_view input);

/// One thread at a time. Packets stay valid after the reader is gone.
class MJPEGCL_API Reader {
public:
  /// `input` is `-` for standard input, an http://, https:// or rtsp:// address, or else the name
  /// of a file or of a folder of JPEG files. The content decides how it is read.
  /// Waits for the first packet. Throws Error, which names the input, if there is none to be had.
  explicit Reader(const std::string& input, const ReaderOptions& options = {});
  /// One input as above, or several JPEG files, raw streams and folders as one stream.
  explicit Reader(std::span<const std::string> inputs, const ReaderOptions& options = {});
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  /// Waits for the next packet, whose `tag` is its byte offset in its file. Returns nothing at the
  /// end. Throws Error if reading fails; a broken frame is a packet like any other.
  std::optional<Packet> next();
  /// The whole loop in one call: keeps `decoder`, which nothing else may feed, full of packets, and
  /// returns the next frame, or nothing after the last. A live input is not read ahead. If reading
  /// fails, the frames before that come first, and then the Error.
  std::optional<Frame> decode(Decoder& decoder);

  /// Does not change after construction, so any thread may read it.
  [[nodiscard]] const StreamInfo& info() const;
  /// Which of StreamInfo::files the latest packet came from.
  [[nodiscard]] std::size_t file_index() const;
  /// Once next() has returned nothing: how many frames the container lists but does not hold.
  [[nodiscard]] std::uint64_t missing_frames() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace mjpegcl
