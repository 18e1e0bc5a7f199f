// The libjpeg route: all outputs of a frame, on the calling thread.
#pragma once

#include "jpeg/host_huffman.hpp"
#include "picture/frame_plan.hpp"

namespace mjpegcl::fallback {

/// Writes the outputs of a planned frame, which must all be in host memory, and returns what is
/// wrong with its packet. Throws Error where libjpeg-turbo gives up.
///
/// `huffman` reads each scan that it can, and judges it, since libjpeg-turbo is silent about some
/// damage and warns of some harmless habits. libjpeg-turbo reads a damaged scan again, to recover
/// what it can. If `huffman` is null, libjpeg-turbo does everything.
jpeg::Damage decode(const picture::FramePlan& plan, const Limits& limits, picture::TapsCache& taps,
                    jpeg::HostHuffman* huffman, const Frame& frame);

} // namespace mjpegcl::fallback
