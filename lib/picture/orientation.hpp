// The eight orientations, as the three steps that make them up.
#pragma once

#include "jpeg/header.hpp"

#include <mjpegcl/packet.hpp>

namespace mjpegcl::picture {

/// The steps that make a stored picture upright, in their order.
struct Turn {
  bool transposes = false;
  bool flips_x = false;
  bool flips_y = false;

  bool operator==(const Turn&) const = default;

  [[nodiscard]] Size upright(Size stored) const {
    return transposes ? Size{stored.height, stored.width} : stored;
  }
  /// Where a rectangle of the upright picture lies in the stored one, which has this size.
  [[nodiscard]] Rect stored(Rect rect, Size size) const;
};

Turn turn_for(Orientation orientation);

/// What the frame's headers and its container say together. Throws Error if the packet's
/// orientation is none of the eight.
Orientation orientation_of(const jpeg::Header& header, const Packet& packet);

} // namespace mjpegcl::picture
