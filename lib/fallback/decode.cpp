#include "fallback/decode.hpp"

#include "fallback/render.hpp"
#include "fallback/resize.hpp"

namespace mjpegcl::fallback {

std::array<jpeg::Damage, picture::max_fields> decode(const picture::FramePlan& plan,
                                                     const Limits& limits, picture::TapsCache& taps,
                                                     const Frame& frame) {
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

  std::array<jpeg::Damage, picture::max_fields> warnings{};
  for (const picture::Rendering& rendering : plan.renderings) {
    for (std::size_t field = 0; field < plan.field_count; ++field) {
      warnings[field] =
          std::max(warnings[field], render(plan, rendering, field, limits, planes_of(rendering)));
    }
  }
  for (const picture::Resize& step : plan.resizes) {
    const Plane rendered = planes_of(plan.renderings[step.rendering])[step.plane];
    const Rect source = plan.source_in_rendering(step);
    resize(step, {rendered.row(source.y).data() + source.x * step.channels, rendered.pitch}, taps,
           plan.outputs[step.output].request, frame.output(step.output));
  }
  return warnings;
}

} // namespace mjpegcl::fallback
