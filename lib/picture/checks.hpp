// Refuses outputs and options that make no sense, whatever the picture is.
#pragma once

#include <mjpegcl/error.hpp>
#include <mjpegcl/options.hpp>

namespace mjpegcl::picture {

/// For the arguments of a public function.
inline void require(bool condition, const char* otherwise) {
  if (!condition) throw Error{ErrorCode::invalid_argument, otherwise};
}

/// Throws Error if a member of the output is invalid.
void check_output(const Output& output);
/// Likewise for the default output, and for the other options that bear on pixels.
void check_options(const Options& options);

} // namespace mjpegcl::picture
