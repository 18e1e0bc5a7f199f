#include "picture/orientation.hpp"

namespace mjpegcl::picture {
namespace {

/// In the order of Orientation.
constexpr std::array<Turn, 8> turns{{{false, false, false},
                                     {false, true, false},
                                     {false, true, true},
                                     {false, false, true},
                                     {true, false, false},
                                     {true, true, false},
                                     {true, true, true},
                                     {true, false, true}}};

} // namespace

Rect Turn::stored(Rect rect, Size size) const {
  const auto [width, height] = upright(size);
  if (flips_x) rect.x = width - rect.x - rect.width;
  if (flips_y) rect.y = height - rect.y - rect.height;
  return transposes ? Rect{rect.y, rect.x, rect.height, rect.width} : rect;
}

Turn turn_for(Orientation orientation) {
  if (orientation < Orientation::none || orientation > Orientation::rotate_270) {
    throw Error{ErrorCode::invalid_argument, "the orientation is unknown"};
  }
  return turns[static_cast<std::size_t>(orientation) - 1];
}

// The rules are FFmpeg's: an EXIF tag takes the place of the container's orientation, and rows
// that are stored bottom-up are put right ahead of either.
Orientation orientation_of(const jpeg::Header& header, const Packet& packet) {
  Turn turn = turn_for(header.exif_orientation != Orientation::none ? header.exif_orientation
                                                                    : packet.orientation);
  if (header.bottom_up == jpeg::BottomUp::always ||
      (header.bottom_up == jpeg::BottomUp::in_a_movie && packet.has_fourcc)) {
    bool& flips_stored_rows = turn.transposes ? turn.flips_x : turn.flips_y;
    flips_stored_rows = !flips_stored_rows;
  }
  return static_cast<Orientation>(std::ranges::find(turns, turn) - turns.begin() + 1);
}

} // namespace mjpegcl::picture
