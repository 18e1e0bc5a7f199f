#pragma once

#include "support/encoder.hpp"

#include <optional>

namespace mjpegcl::test {

/// The rgb24 pixels that libjpeg-turbo gives with its default settings, or nothing if it gives up.
/// It shares no code with the library, so it also shows a valid JPEG that the library refuses.
std::optional<Buffer> plain_libjpeg_pixels(Bytes jpeg, int scale);

} // namespace mjpegcl::test
