#include "clips/untuned.hpp"

#include "runtime/resources.hpp"
#include "runtime/share_out.hpp"

namespace mjpegcl::bench {
namespace {

using Scenes = std::span<const Picture>;

constexpr std::size_t clip_frames = 8;

Recipe ordinary() {
  return {"1600x900", 1600, 900, {yuv420, 88}};
}

MatrixInput filmed(const Recipe& recipe, std::size_t frames = clip_frames) {
  return {recipe.name, [=](Scenes scenes) { return film(recipe, scenes, frames); }};
}

/// Encoded as it is drawn, since resampling would blur what makes it hard.
MatrixInput drawn(const std::string& name, Picture (*draw)(int, int, unsigned),
                  const Encoding& encoding) {
  return {name, [=](Scenes) {
            Clip clip{name, std::vector<Packet>(clip_frames)};
            runtime::share_out(clip_frames, runtime::usable_cores(), [&](std::size_t index, int) {
              clip.packets[index] = Packet::from(encode(draw(1920, 1080, index), encoding));
            });
            return clip;
          }};
}

Clip cameras(Scenes scenes) {
  constexpr std::size_t count = 64;
  constexpr std::pair<int, int> sizes[] = {
      {1280, 720}, {320, 240}, {640, 480}, {1920, 1080}, {704, 576}};
  Clip clip{"64 cameras", std::vector<Packet>(count)};
  runtime::share_out(count, runtime::usable_cores(), [&](std::size_t camera, int) {
    const auto [width, height] = sizes[camera % std::size(sizes)];
    const Encoding encoding{camera % 2 == 0 ? yuv420 : yuv422, 60 + static_cast<int>(camera / 2)};
    const Picture shot = view(scenes[camera % scenes.size()], width, height, 1.0 * camera / count);
    clip.packets[camera] = Packet::from(encode(shot, encoding));
    clip.packets[camera].stream = camera;
  });
  return clip;
}

MatrixInput for_its_size(MatrixInput input) {
  input.stands_for_a_size = true;
  return input;
}

MatrixInput one_in_twenty(const std::string& name, Harm harm) {
  return {name, [=](Scenes scenes) {
            return with_harm({name, film(ordinary(), scenes, 20).packets}, harm, 20);
          }};
}

} // namespace

std::vector<MatrixInput> untuned_inputs() {
  return {for_its_size(filmed(ordinary())),
          drawn("screen capture", screen_capture, {yuv444, 90}),
          drawn("sensor noise", sensor_noise, {yuv422, 92}),
          for_its_size(filmed({"160x120", 160, 120, {yuv422, 75}})),
          for_its_size(filmed({"8K", 7680, 4320, {yuv420, 85}}, 2)),
          filmed({"1001x667", 1001, 667, {yuv420, 80}}),
          filmed({"grey", 1280, 1024, {.gray = true}}),
          {"64 cameras", cameras},
          one_in_twenty("1 in 20 with a gap", damage),
          one_in_twenty("1 in 20 cut short", cut_short)};
}

} // namespace mjpegcl::bench
