// The page's pictures, as inline SVG. Their classes are styled by html.cpp.
#pragma once

#include "measure/results.hpp"

namespace mjpegcl::bench {

/// Makes text safe between tags and in quoted attributes.
std::string escaped(std::string_view text);

/// For each series a bar to its mean, with the interval as an error bar, and its histogram.
std::string race_chart(const Race& race);

/// A picture that stands by itself: the median rates of the races that ran flat out.
std::string summary_chart(const Results& results);

/// How busy each stage was.
std::string stage_chart(const Accounting& accounting);

/// A row for each thread and each queue.
std::string timeline_chart(std::span<const StageRun> runs);

} // namespace mjpegcl::bench
