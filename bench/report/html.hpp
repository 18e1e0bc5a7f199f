#pragma once

#include "report/table.hpp"

namespace mjpegcl::bench {

/// One page that needs no other file, and no script.
std::string as_html(const Results& results, const Baseline& baseline);

} // namespace mjpegcl::bench
