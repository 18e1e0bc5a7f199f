// Makes clips out of pictures.
#pragma once

#include "clips/clip.hpp"
#include "clips/encoder.hpp"

namespace mjpegcl::bench {

struct Recipe {
  std::string name;
  int width = 1920;
  int height = 1080;
  Encoding encoding{};
  int bar_height = 0; ///< Of each of two black bars.
};

/// 1080p 4:2:2 at quality 85.
Recipe headline_recipe();
/// The clips that the published figures are for, less the one that FFmpeg writes.
std::vector<Recipe> standard_recipes();

/// Takes the scenes in turn and pans over each, so that no two frames are the same.
Clip film(const Recipe& recipe, std::span<const Picture> scenes, std::size_t frames);

/// The photographs or, if there are none, landscapes.
std::vector<Picture> load_scenes(std::span<const std::filesystem::path> photographs);

} // namespace mjpegcl::bench
