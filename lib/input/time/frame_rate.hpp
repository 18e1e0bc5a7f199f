// Finds the constant rate that a series of timestamps needs.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

/// Returns a rate at which a Timeline gives every frame a slot close to its time:
///
/// 1. the stated rate, if the timestamps agree with it;
///
/// `end` is when the last frame ends, if that is known. With no two different timestamps it
/// returns `stated`.
std::optional<Ratio> find_frame_rate(std::span<const std::int64_t> timestamps,
                                     std::optional<std::int64_t> end, Ratio time_base,
                                     std::optional<Ratio> stated);

} // namespace mjpegcl::input
