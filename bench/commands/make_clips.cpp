#include "clips/film.hpp"
#include "commands/commands.hpp"

#include <fmt/core.h>

namespace mjpegcl::bench {

void make_clips(const Paths& photographs, const std::filesystem::path& folder, std::size_t frames) {
  const std::vector<Picture> scenes = load_scenes(photographs);
  std::filesystem::create_directories(folder);
  for (const Recipe& recipe : standard_recipes()) {
    const Clip clip = film(recipe, scenes, frames);
    const std::filesystem::path file = folder / (recipe.name + ".mjpeg");
    save_clip(clip, frames, file);
    fmt::print("{}: {}\n", file.string(), describe(clip));
  }
}

} // namespace mjpegcl::bench
