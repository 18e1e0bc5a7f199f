// Packets from files, folders, pipes and cameras. Link mjpegcl::input for it.
//
//   mjpegcl::Reader reader{"clip.avi"};
//   mjpegcl::Decoder decoder;
//   while (auto frame = reader.decode(decoder)) show(*frame);
#pragma once

#include <mjpegcl/decoder.hpp>

#include <algorithm>
#include <vector>

namespace mjpegcl {

/// Both numbers are positive.
struct Ratio {
  int numerator = 1;
  int denominator = 1;

  [[nodiscard]] double value() const { return static_cast<double>(numerator) / denominator; }
  bool operator==(const Ratio&) const = default;
};

/// One track of a container.
struct Track {
  int number = 0;     ///< From 1, in the container's order.
  std::string kind{}; ///< "video", "cover", "audio", "subtitle", "data" or "attachment".
  std::string codec{};
  int width = 0; ///< Zero unless it has pictures.
  int height = 0;
};

/// A value that describes an input. What is not known is unset.
struct StreamInfo {
  std::string name{}; ///< As display_name() gives it.
  /// "raw", "files", "rtsp", "v4l2", or libavformat's name, such as "avi", "mov" (MP4 too) or
  /// "matroska".
  std::string container{};
  std::vector<std::string> files{}; ///< All that are read; none for `-` or an address.
  bool is_live = false;             ///< A pipe or a camera, which may never end.

  std::optional<std::uint64_t> frame_count{};
  /// A constant rate that has room for every frame at its time. It comes from the timestamps: all
  /// of them if the file has an index, else the first ones. See ReaderOptions::survey_frames.
  std::optional<Ratio> frame_rate{};
  /// Seconds in one unit of Packet::timestamp. Unset: timestamps count the frames.
  std::optional<Ratio> time_base{};
  /// How long the video lasts from `start_time` on, in the same unit.
  std::optional<std::int64_t> duration{};
  std::optional<Ratio> pixel_aspect{};
  /// Degrees clockwise that the container turns the picture by. Each packet has it as its
  /// `orientation`, which an output applies if it is to be upright.
  int rotation = 0;
  /// Which field is the earlier, whether a packet holds them as two JPEGs or woven in one.
  FieldOrder field_order = FieldOrder::progressive;

  /// The first packet's timestamp. In an AVI, which may begin with empty chunks, it is zero.
  std::int64_t start_time = 0;
  std::vector<Track> tracks{};             ///< Empty unless the input is a container.
  int track = 0;                           ///< The number of the one that is read.
  ColorMatrix matrix = ColorMatrix::bt601; ///< The container's tag, which each packet has too.

  /// The seconds from the start to a timestamp. Unset if there is no time base.
  [[nodiscard]] std::optional<double> seconds_at(std::int64_t timestamp) const {
    if (!time_base) return std::nullopt;
    return (static_cast<double>(timestamp) - static_cast<double>(start_time)) * time_base->value();
  }
  /// Two times that are this close count as the same, since both a time such as 0.3 s and a
  /// timestamp in whole milliseconds are a little off.
  [[nodiscard]] double leeway() const {
    return std::min(time_base.value_or(Ratio{}).value(), 1e-3) / 2;
  }
};

/// A size and a rate at which a webcam gives MJPEG.
struct WebcamMode {
  Size size{};
  std::optional<Ratio> rate{};
};

struct ReaderOptions {
  /// Overrides the container. In a raw stream or a list of files, two JPEGs then make one frame.
  std::optional<FieldOrder> field_order{};
  /// How long a camera may go without sending a frame, or a server without sending anything. Files
  /// and pipes may take any time.
  std::chrono::milliseconds timeout{10'000};
  /// Asked about ten times a second while the reader waits. True ends the stream there.
  std::function<bool()> interrupted{};
  Limits limits{};
  /// libavformat has one log for the whole process, which goes to standard error and may show
  /// passwords. An app that has set it up for itself keeps it by saying false.
  bool silence_libavformat = true;

  /// Gives the memory that a long file is read into, some megabytes at a time and on any thread.
  /// Pass on Decoder::allocate_for_packets() to spare the CPU a copy. Unset: ordinary memory.
  std::function<std::shared_ptr<std::uint8_t[]>(std::size_t)> allocate{};

  /// The Track::number to read. Zero: the first Motion JPEG track that is no cover picture.
  int track = 0;
  /// The longest that opening a live input waits, after its first frame, for more frames to
  /// estimate the rate from. It takes about a second if frames come often. None is dropped.
  std::chrono::milliseconds rate_delay{2000};
  /// A file that has timestamps but no index, such as Matroska, is first read as far as this many
  /// frames, so that its rate suits them all. If that is all of it, its count is known too.
  std::uint64_t survey_frames = 0;

  /// Ignores the container, and takes every JPEG in the input, as for a recording that was killed
  /// before its index was written. The frames have no timestamps.
  bool recover = false;

  /// Opens the input again after a hang-up, a stall or a refused connection, with a wait that
  /// doubles from 0.25 s to 8 s. The stream never ends, and the time that a camera was away is a
  /// loss. Only a refused login, an unsupported stream or an invalid option ahead of the first
  /// frame is still an Error. After that, a refused login is tried again every five minutes.
  bool reconnect = false;
  /// Told of each failure that `reconnect` gets past, on any thread.
  std::function<void(const Error&)> on_trouble{};
  /// Above zero, the input is an address that gives one picture, and is asked this often.
  std::chrono::milliseconds snapshot_interval{};
  /// What is not set stays as the webcam has it. A mode that it lacks is an Error.
  WebcamMode webcam{};
};

/// One entry of a folder.
struct FolderEntry {
  enum class Kind {
    image,  ///< A JPEG, or a file that is named as one.
    video,  ///< A container or a raw stream, or a file that is named as one.
    folder, ///< Not a link to one, which might lead round in a circle.
    other,
  };

  std::string path{};
  Kind kind = Kind::other;
  std::string description{}; ///< What an entry of the last kind is, such as "a PNG image".
};

/// The entries of a folder, in the order in which a Reader takes them. Throws Error.
MJPEGCL_API std::vector<FolderEntry> list_folder(const std::string& folder);

/// The MJPEG modes of a webcam such as /dev/video0, or none for any other input. Throws Error.
MJPEGCL_API std::vector<WebcamMode> webcam_modes(const std::string& input);

/// The name of an input, for messages: an address loses all that could be a password.
MJPEGCL_API std::string display_name(std::string_view input);

/// One thread at a time. Packets stay valid after the reader is gone.
class MJPEGCL_API Reader {
public:
  /// `input` is `-` for standard input, an http://, https:// or rtsp:// address, a webcam such
  /// as /dev/video0, or else the name of a file or of a folder of JPEG files. The content decides
  /// how it is read. Waits for the first packet. Throws Error, which names the input, if there is
  /// none to be had.
  explicit Reader(const std::string& input, const ReaderOptions& options = {});
  /// One input as above, or several JPEG files, raw streams and folders as one stream.
  explicit Reader(std::span<const std::string> inputs, const ReaderOptions& options = {});
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  /// Waits for the next packet, whose `tag` is its byte offset in its file. Returns nothing at the
  /// end. Throws Error if reading fails. A broken frame is a packet like any other, and frames that
  /// could not be read are a packet with Packet::loss, at their place and with their time.
  std::optional<Packet> next();
  /// Returns whether next() has something for a camera, or comes to have it within `timeout`. For a
  /// file, or a pipe that has no timestamps, it returns true at once.
  bool wait(std::chrono::nanoseconds timeout);
  /// The whole loop in one call: keeps `decoder`, which nothing else may feed, full of packets, and
  /// returns the next frame, or nothing after the last. A live input is not read ahead. If reading
  /// fails, the frames before that come first, and then the Error.
  std::optional<Frame> decode(Decoder& decoder);

  /// Does not change after construction, so any thread may read it.
  [[nodiscard]] const StreamInfo& info() const;
  /// Which of StreamInfo::files the latest packet came from.
  [[nodiscard]] std::size_t file_index() const;
  /// The sum of Loss::frames over all packets so far.
  [[nodiscard]] std::uint64_t missing_frames() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace mjpegcl
