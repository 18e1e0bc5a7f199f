// The stored form of the results. docs/benchmark.md describes it.
#pragma once

#include "report/table.hpp"

namespace mjpegcl::bench {

std::string as_json(const Results& results, const Baseline& baseline);

/// Throws if `json` is not what as_json() writes, in this version.
Baseline parse_baseline(std::string_view json);

} // namespace mjpegcl::bench
