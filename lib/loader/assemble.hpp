// Decodes a list of images into arrays, and deals with the bad ones.
#pragma once

#include "loader/array.hpp"
#include "loader/files.hpp"
#include "loader/shared_decoder.hpp"

namespace mjpegcl::loader {

/// Throws Error if no image could meet the request.
void check_request(const Request& request, const Limits& limits);

/// Makes one array for every Request::batch_size images, and one more for the remainder. An array
/// is empty if all of its images were skipped. Throws Error only for a failure that is not caused
/// by an image.
std::vector<Array> assemble(std::span<Image> images, const Request& request, SharedDecoder& decoder,
                            FileBuffers& files, const Poll& poll);

} // namespace mjpegcl::loader
