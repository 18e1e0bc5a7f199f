// Bytes as floating-point samples. Every route looks them up in a table that the host has made, so
// the result does not depend on how a device rounds.
#pragma once

#include "layout.h"

#include <mjpegcl/output.hpp>

namespace mjpegcl::picture {

/// For each of the three channels and for alpha, the bits of the sample that each byte becomes.
using SampleTable = std::array<std::array<std::uint32_t, layout::BYTE_VALUES>, 4>;

SampleTable make_sample_table(const Output& output);

inline bool have_same_sample_table(const Output& one, const Output& other) {
  return one.sample_type == other.sample_type && one.mean == other.mean &&
         one.deviation == other.deviation;
}

} // namespace mjpegcl::picture
