#pragma once

#include <mjpegcl/types.hpp>

namespace mjpegcl::jpeg {

/// The orientation that the body of an APP1 segment states. It is `none` if the segment is not
/// EXIF, is malformed, or has no valid tag for it: bad metadata never fails a frame.
Orientation read_exif_orientation(Bytes body);

} // namespace mjpegcl::jpeg
