// The files of kernels/, embedded at build time by cmake/EmbedKernels.cmake.
#pragma once

#include <string_view>

namespace mjpegcl::kernel_routes {

/// The text of a file in kernels/. Throws std::out_of_range if there is none.
std::string_view kernel_file(std::string_view name);

} // namespace mjpegcl::kernel_routes
