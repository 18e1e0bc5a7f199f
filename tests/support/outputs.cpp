#include "support/outputs.hpp"

namespace mjpegcl::test {

Output random_output(std::mt19937& random, const FrameInfo& frame, int max_side) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const auto one_in = [&](int count) { return below(count) == 0; };
  const auto byte = [&] { return static_cast<std::uint8_t>(below(256)); };
  Output output{.format = static_cast<PixelFormat>(below(9)),
                .memory = static_cast<Memory>(below(2)),
                .scale = one_in(4) ? 1 << below(4) : 1,
                .upright = one_in(2),
                .fit = static_cast<Fit>(below(3)),
                .filter = static_cast<Filter>(below(4)),
                .pad_color = {byte(), byte(), byte()},
                .mirror = one_in(3),
                .sample_type = static_cast<SampleType>(one_in(3) ? 1 + below(2) : 0)};
  if (one_in(2)) {
    output.mean = {0.485F, 0.456F, 0.406F};
    output.deviation = {0.229F, 0.224F, 0.225F};
  }
  if (one_in(6)) output.range = static_cast<Range>(below(2));

  if (one_in(2)) {
    const bool is_420 = output.format == PixelFormat::nv12 || output.format == PixelFormat::yuv420p;
    const int step = output.format == PixelFormat::yuv ? 12 : is_420 ? 2 : 1;
    const auto [width, height] = output_size(frame, output);
    const int x = below(width) / step * step;
    const int y = below(height) / step * step;
    output.crop = {x, y, 1 + below(width - x), 1 + below(height - y)};
  }
  const auto [width, height] = output_size(frame, output);
  const Size any{1 + below(max_side), 1 + below(max_side)};
  // No resize, the longer side alone, one side unchanged, or any size.
  const std::array<Size, 8> sizes{{{},
                                   width > height ? Size{any.width, 0} : Size{0, any.height},
                                   {width, any.height},
                                   {any.width, height},
                                   any,
                                   any,
                                   any,
                                   any}};
  output.size = sizes.at(below(sizes.size()));
  return output;
}

} // namespace mjpegcl::test
