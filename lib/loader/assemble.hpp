// Decodes a list of images into arrays, and deals with the bad ones.
#pragma once

#include "loader/array.hpp"
#include "loader/files.hpp"
#include "loader/shared_decoder.hpp"

namespace mjpegcl::loader {

/// Throws Error if no image could meet the request.
void check_request(const Request& request, const Limits& limits);

/// Makes one array of each Request::batch_size images, and one of the rest. An array whose images
/// were all skipped is empty. Throws Error only for trouble that is no image's fault.
std::vector<Array> assemble(std::span<Image> images, const Request& request, SharedDecoder& decoder,
                            FileBuffers& files, const Poll& poll);

} // namespace mjpegcl::loader
