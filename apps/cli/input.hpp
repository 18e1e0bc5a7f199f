#pragma once

#include "settings.hpp"

#include <mjpegcl/decoder.hpp>

namespace mjpegcl::cli {

/// Where a frame comes from.
struct Origin {
  std::shared_ptr<const std::string> file{};
  std::uint64_t number = 0; ///< In the input, from zero.
  std::uint64_t offset = 0; ///< In the file.
  /// Its place in an output of constant rate. Frames that the input dropped leave slots empty.
  std::uint64_t slot = 0;
  std::size_t input = 0; ///< Which one, where each is a stream of its own.

  /// "clip.avi: frame 7 (byte 123456)"
  [[nodiscard]] std::string describe() const;
};

struct Job {
  Packet packet{};
  Origin origin{};
};

/// The selected frames of one stream.
class Input {
public:
  /// A broken timestamp must not fill the disk with one picture.
  static constexpr std::uint64_t longest_gap = 1000;

  Input(std::span<const std::string> names, const Settings& settings);

  std::optional<Job> next();

  [[nodiscard]] const StreamInfo& info() const { return reader_.info(); }
  /// How many frames next() will give, if that is known.
  [[nodiscard]] std::optional<std::uint64_t> expected_frames() const;
  // Once next() has returned nothing:
  [[nodiscard]] std::uint64_t frames_read() const { return read_; }
  [[nodiscard]] std::uint64_t slots() const { return next_slot_; }
  [[nodiscard]] std::uint64_t missing_frames() const { return missing_; }
  [[nodiscard]] std::uint64_t shortened_gaps() const { return shortened_gaps_; }

private:
  /// Leaves the slots ahead of `timestamp` empty.
  void pass_time(std::int64_t timestamp);

  Reader reader_;
  Selection selection_;
  std::shared_ptr<const std::string> file_;
  std::size_t file_index_ = 0;
  std::uint64_t read_ = 0;
  std::uint64_t taken_ = 0;
  std::uint64_t missing_ = 0;

  double slots_per_tick_ = 0; ///< Zero if the timestamps tell nothing.
  double slot_at_time_zero_ = 0;
  std::uint64_t next_slot_ = 0;
  std::uint64_t shortened_gaps_ = 0;
};

/// Opens both at once, since OpenCL takes a few tenths of a second to start.
std::pair<Input, Decoder> open_side_by_side(const Settings& settings);

} // namespace mjpegcl::cli
