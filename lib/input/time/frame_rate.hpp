// Finds the constant rate that a series of timestamps needs.
#pragma once

#include <mjpegcl/reader.hpp>

namespace mjpegcl::input {

/// Returns a rate at which a Timeline gives every frame a slot close to its time:
///
/// 1. the stated rate, if the timestamps agree with it;
/// 2. else the camera's own rate, if the frames come steadily apart from stalls and drops;
/// 3. else the mean rate, which needs no repeats, if it only evens out jitter and bursts;
/// 4. else the lowest rate that fits, which is about that of the fastest stretch of frames.
///
/// `end` is when the last frame ends, if that is known. With no two different timestamps it
/// returns `stated`.
std::optional<Ratio> find_frame_rate(std::span<const std::int64_t> timestamps,
                                     std::optional<std::int64_t> end, Ratio time_base,
                                     std::optional<Ratio> stated);

} // namespace mjpegcl::input
