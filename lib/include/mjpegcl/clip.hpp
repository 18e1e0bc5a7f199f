// Any frame of a file or folder, in any order. Link mjpegcl::input for it.
//
//   const mjpegcl::Clip clip{"lab.avi"};
//   const mjpegcl::Packet still = clip.packet(clip.frame_at(3.5).value());
//   const auto frames = decoder.decode(clip.packets(std::array<std::uint64_t, 3>{3, 1, 4}));
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl {

/// Frames have the numbers that they have when a Reader gives them in turn: from zero, with those
/// that were lost counted. The index of an AVI, MOV, MP4 or Matroska file is used where it is
/// sound. Anything else is read through once, no further than the calls so far have needed.
///
/// Any threads may call it at once. Its calls throw Error if reading fails, or if
/// ReaderOptions::interrupted, which they ask on the calling thread, ends a scan.
class MJPEGCL_API Clip {
public:
  /// As for a Reader, but pipes and addresses are refused.
  explicit Clip(const std::string& input, const ReaderOptions& options = {});
  explicit Clip(std::span<const std::string> inputs, const ReaderOptions& options = {});
  Clip(Clip&&) noexcept;
  Clip& operator=(Clip&&) noexcept;
  ~Clip();

  /// What was known on opening.
  [[nodiscard]] const StreamInfo& info() const;
  /// Whether frames are found by the container's index, so that no call needs a scan. It turns
  /// false if a frame is not where that index says.
  [[nodiscard]] bool has_index() const;

  [[nodiscard]] bool has_frame(std::uint64_t number) const;
  [[nodiscard]] std::uint64_t frame_count() const;
  /// In seconds. Unset if the input has no timestamps.
  [[nodiscard]] std::optional<double> duration() const;

  /// A frame's timestamp, as its packet has it. Throws Error if there is no such frame.
  [[nodiscard]] std::int64_t timestamp(std::uint64_t number) const;
  /// The frame that is showing this many seconds from the start. Unset if that is outside the
  /// clip. Throws Error if the input has no timestamps.
  [[nodiscard]] std::optional<std::uint64_t> frame_at(double seconds) const;

  /// A frame that was lost gives a packet with Packet::loss, for that one frame. Throws Error with
  /// ErrorCode::invalid_argument if there is no such frame.
  [[nodiscard]] Packet packet(std::uint64_t number) const;
  /// The same for a list, which several threads read.
  [[nodiscard]] std::vector<Packet> packets(std::span<const std::uint64_t> numbers) const;
  /// Which of StreamInfo::files holds a frame.
  [[nodiscard]] std::size_t file_index(std::uint64_t number) const;

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace mjpegcl
