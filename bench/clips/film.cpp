#include "clips/film.hpp"

#include "runtime/resources.hpp"
#include "runtime/share_out.hpp"

namespace mjpegcl::bench {

Recipe headline_recipe() {
  return {.name = "1080p-422-q85"};
}

std::vector<Recipe> standard_recipes() {
  return {
      {"480p-422-q80", 640, 480, {yuv422, 80}},
      {.name = "1080p-420-q75", .encoding = {yuv420, 75}},
      headline_recipe(),
      {.name = "1080p-444-q95", .encoding = {yuv444, 95}},
      {"2160p-422-q90", 3840, 2160, {yuv422, 90}},
      {.name = "1080p-webcam", .encoding = {.huffman_tables = false, .restart_interval = 10}},
      {.name = "1080p-letterbox", .bar_height = 138}, // 2.39:1
  };
}

Clip film(const Recipe& recipe, std::span<const Picture> scenes, std::size_t frames) {
  Clip clip{recipe.name, std::vector<Packet>(frames)};
  runtime::share_out(frames, runtime::usable_cores(), [&](std::size_t index, int) {
    const Picture shot = view(scenes[index % scenes.size()], recipe.width,
                              recipe.height - 2 * recipe.bar_height, 1.0 * index / frames);
    Picture frame{recipe.width, recipe.height};
    std::ranges::copy(shot.rgb, frame.row(recipe.bar_height));
    clip.packets[index] = Packet::from(encode(frame, recipe.encoding));
  });
  return clip;
}

std::vector<Picture> load_scenes(std::span<const std::filesystem::path> photographs) {
  constexpr std::size_t landscapes = 4;
  std::vector<Picture> scenes(photographs.empty() ? landscapes : photographs.size(), {0, 0});
  runtime::share_out(scenes.size(), runtime::usable_cores(), [&](std::size_t index, int) {
    scenes[index] = photographs.empty() ? landscape(2560, 1600, static_cast<unsigned>(index))
                                        : load_photograph(photographs[index]);
  });
  return scenes;
}

} // namespace mjpegcl::bench
