// The crop and the mirror of each image, whether they are given or drawn.
#pragma once

#include "loader/request.hpp"

namespace mjpegcl::loader {

/// Throws Error if the ranges make no sense.
void check_random_crop(const RandomCrop& ranges);

/// Sets the crop and the mirror in the report of an image with this header.
void choose_crop_and_mirror(const Request& request, const FrameInfo& header, Report& report);

} // namespace mjpegcl::loader
