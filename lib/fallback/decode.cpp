#include "fallback/decode.hpp"

#include "fallback/render.hpp"
#include "fallback/resize.hpp"

namespace mjpegcl::fallback {

using jpeg::Damage;

Damage decode(const picture::FramePlan& plan, const Limits& limits, picture::TapsCache& taps,
              jpeg::HostHuffman* huffman, const Frame& frame) {
  const auto intermediates =
      std::make_unique_for_overwrite<std::uint8_t[]>(plan.intermediate_bytes);
  const auto planes_of = [&](const picture::Rendering& rendering) {
    if (rendering.output) return frame.output(*rendering.output).planes;
    std::array<Plane, max_planes> planes{};
    for (std::size_t index = 0; index < rendering.plane_count; ++index) {
      planes[index] = {.data = intermediates.get() + rendering.offsets[index],
                       .pitch = rendering.pitches[index]};
    }
    return planes;
  };

  Damage worst = Damage::none;
  for (std::size_t field = 0; field < plan.field_count; ++field) {
    CodedPicture coded{plan.fields[field], limits};
    const bool is_ours = huffman != nullptr && coded.header.libjpeg_reason.empty();
    if (is_ours) {
      const Damage found = huffman->decode(coded.header);
      if (found == Damage::none) coded.blocks = huffman->blocks();
      worst = std::max(worst, found);
    }
    for (const picture::Rendering& rendering : plan.renderings) {
      const Damage warning = render(plan, rendering, field, coded, planes_of(rendering));
      if (!is_ours) worst = std::max(worst, warning);
    }
  }
  for (const picture::Resize& step : plan.resizes) {
    const Plane rendered = planes_of(plan.renderings[step.rendering])[step.plane];
    const Rect source = plan.source_in_rendering(step);
    resize(step, {rendered.row(source.y).data() + source.x * step.channels, rendered.pitch}, taps,
           plan.outputs[step.output].request, frame.output(step.output));
  }
  return worst;
}

} // namespace mjpegcl::fallback
