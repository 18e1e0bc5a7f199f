// Maps the times of frames to a constant rate, for an output such as y4m or an encoder. Link
// mjpegcl::input for it.
//
//   mjpegcl::Timeline timeline{reader.info().frame_rate->value()};
//   while (auto packet = reader.next()) {
//     timeline.push(*reader.info().seconds_at(packet->timestamp));
//     while (timeline.can_place()) submit(oldest_packet(), timeline.place());
//   }
#pragma once

#include <mjpegcl/export.h>

#include <cstdint>
#include <deque>
#include <optional>

namespace mjpegcl {

/// Gives each frame a slot of its own, in order. The caller fills an empty slot by repeating the
/// picture before it. A frame takes the slot of its time, or an earlier one if the frames after it
/// need the room. That spreads a burst over the gap ahead of it. At 10 slots a second:
///
///   a stall   times 0.0 0.1 0.4  0.5  0.6    slots 0 1 4 5 6
///   a burst   times 0.0 0.1 0.40 0.41 0.42   slots 0 1 2 3 4
///
/// One thread at a time.
class MJPEGCL_API Timeline {
public:
  /// How many frames can_place() looks at before it believes in a gap.
  static constexpr std::size_t lookahead = 256;

  /// `rate` is in slots a second. A gap of over `longest_gap` slots is shortened to that, so that
  /// a broken timestamp cannot fill a disk with one picture.
  explicit Timeline(double rate, std::uint64_t longest_gap = UINT64_MAX);

  /// Takes the time of the next frame, in seconds from the start of the output.
  void push(double seconds);
  /// Says that no frame follows and, if it is known, when the last one ends.
  void finish(std::optional<double> end = {});

  /// True if a frame waits for its slot, and later frames would not change which one it gets.
  [[nodiscard]] bool can_place() const;
  /// Returns the slot of the oldest frame that has none. A caller that cannot wait for later frames
  /// may call it whenever one is waiting.
  std::uint64_t place();

  /// The slots so far. Once all frames are placed after finish(), the length of the output.
  [[nodiscard]] std::uint64_t length() const { return next_slot_; }
  /// The seconds by which the latest frame's slot lies after its time. It grows if frames keep
  /// coming faster than the rate.
  [[nodiscard]] double lateness() const { return lateness_ / rate_; }
  [[nodiscard]] std::uint64_t shortened_gaps() const { return shortened_gaps_; }
  /// How often the time went back by over two slots. The frames after that follow on directly.
  [[nodiscard]] std::uint64_t clock_resets() const { return clock_resets_; }

private:
  /// The most empty slots that a frame can have ahead of it, in all, and still be in time.
  struct Allowance {
    std::uint64_t frame = 0;
    double empty_slots = 0;
  };

  void add_allowance(double slot);
  [[nodiscard]] double gap() const;
  void pass_gap();

  double rate_;
  double longest_gap_;
  std::deque<double> waiting_;       ///< The times of the frames that have no slot yet, in slots.
  std::deque<Allowance> allowances_; ///< Of those frames, without any that a later one undercuts.
  std::uint64_t placed_ = 0;
  std::uint64_t next_slot_ = 0;
  bool is_finished_ = false;

  double latest_time_ = 0;
  double shift_ = 0;     ///< Added to every time, after shortened gaps and resets.
  double went_back_ = 0; ///< By resets that no jump ahead has undone.
  double lateness_ = 0;
  std::uint64_t shortened_gaps_ = 0;
  std::uint64_t clock_resets_ = 0;
};

} // namespace mjpegcl
