#pragma once

#include "output/presentation.hpp"
#include "settings.hpp"

#include <mjpegcl/clip.hpp>
#include <mjpegcl/timeline.hpp>

#include <deque>

namespace mjpegcl::cli {

/// Where a frame comes from.
struct Origin {
  std::shared_ptr<const std::string> file{};
  /// The frame's number in the input, from zero. Lost frames are counted.
  std::uint64_t number = 0;
  std::uint64_t offset = 0;        ///< The byte offset in the file.
  std::optional<double> seconds{}; ///< The time from the input's start, if it has timestamps.
  std::uint64_t slot = 0;          ///< Its place in an output of constant rate.
  /// The index of the input, for a command that treats each input as its own stream.
  std::size_t input = 0;
  Presentation presentation{}; ///< Set only for an output of constant rate.
  Packet original{};           ///< Set only for an output that copies the JPEGs.

  /// "clip.avi: frame 7 (byte 123456, 0.280 s)", or "frames 7 to 9" if it stands for several.
  [[nodiscard]] std::string describe(std::uint64_t frames = 1) const;
};

struct InputPacket {
  Packet packet{};
  Origin origin{};
};

/// The rate of a stream that has no timestamps, as in FFmpeg.
inline constexpr Ratio assumed_rate{25, 1};

/// The selected frames of one stream.
class Input {
public:
  Input(std::span<const std::string> names, const Settings& settings);

  std::optional<InputPacket> next();

  [[nodiscard]] const StreamInfo& info() const { return clip_ ? clip_->info() : reader_->info(); }
  /// How many frames next() will give, if that is known.
  [[nodiscard]] std::optional<std::uint64_t> expected_frames() const;
  [[nodiscard]] std::uint64_t frames_read() const { return read_; }
  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] double slot_rate() const { return slot_rate_; }
  /// Unset unless the output has a constant rate. Read it only after next() has returned nothing.
  [[nodiscard]] const std::optional<Timeline>& timeline() const { return timeline_; }

private:
  std::optional<InputPacket> select();
  std::optional<Packet> read();
  [[nodiscard]] bool has_come(std::optional<double> time, std::int64_t timestamp) const;
  [[nodiscard]] Origin origin_of(const Packet& packet, std::uint64_t number);
  [[nodiscard]] bool needs_later_frames();
  void read_ahead();
  [[nodiscard]] double seconds_at(std::int64_t timestamp) const;

  // One of these is set. A clip is used where its index saves reading.
  std::optional<Clip> clip_;
  std::optional<Reader> reader_;
  Selection selection_;
  bool keeps_originals_;
  Options decoder_options_;
  std::shared_ptr<const std::string> file_;
  std::size_t file_index_ = 0;
  std::uint64_t read_ = 0;
  std::uint64_t taken_ = 0;
  std::optional<std::uint64_t> first_; ///< The frame from which --every counts, once it has come.
  bool met_end_time_ = false;
  bool ends_in_loss_ = false;
  /// The input was read to its end and its last frames were not lost, so the stated duration holds.
  bool ran_to_end_ = false;

  double slot_rate_;
  std::optional<Timeline> timeline_;
  std::optional<double> start_; ///< The time of slot 0.
  std::deque<InputPacket> unplaced_;
  std::size_t unplaced_bytes_ = 0;
  bool has_ended_ = false;
  std::exception_ptr failure_; ///< This is thrown after the unplaced frames have been returned.
};

/// Opens the input and the decoder at the same time, since OpenCL takes a few tenths of a second to
/// start.
std::pair<Input, Decoder> open_concurrently(const Settings& settings);

} // namespace mjpegcl::cli
