// Inputs that the library's defaults were not chosen on.
#pragma once

#include "clips/film.hpp"

#include <functional>

namespace mjpegcl::bench {

struct MatrixInput {
  std::string name;
  std::function<Clip(std::span<const Picture> scenes)> make;
  bool stands_for_a_size = false; ///< It is the small, the usual or the large one for the features.
};

/// The first is an ordinary clip, on which the features are tried.
std::vector<MatrixInput> untuned_inputs();

} // namespace mjpegcl::bench
