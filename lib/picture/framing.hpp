// Which part of a picture an output shows, at what size, and where in the output it lies.
#pragma once

#include "picture/orientation.hpp"

#include <mjpegcl/options.hpp>

namespace mjpegcl::picture {

/// All in pixels, whatever the planes of the format are.
struct Framing {
  Turn turn;
  Rect crop;    ///< Of the turned picture. Fit::crop has narrowed it already.
  Size size;    ///< Of the output.
  Rect picture; ///< What the crop becomes in the output, ahead of the mirror. The rest is padding.
};

/// Frames a scaled picture of the size `stored`. Corners fall on multiples of `grid`, so that they
/// fall on a sample of every plane. Throws Error if the output cannot be made of this picture.
Framing frame_output(Size stored, Turn turn, Subsampling grid, const Output& output,
                     const Limits& limits);

} // namespace mjpegcl::picture
