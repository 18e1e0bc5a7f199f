#pragma once

namespace mjpegcl::fallback {

/// Whether the libjpeg-turbo in use runs its x86 SIMD transform. Its builds differ only for blocks
/// that no encoder makes, and the kernels can follow that one build there.
bool has_x86_simd_idct();

} // namespace mjpegcl::fallback
