#include "fallback/decode.hpp"

#include "fallback/render.hpp"
#include "fallback/resize.hpp"
#include "memory/host_memory.hpp"

namespace mjpegcl::fallback {

using jpeg::Damage;

Damage decode(const picture::FramePlan& plan, const Limits& limits, picture::TapsCache& taps,
              jpeg::HostHuffman* huffman, const Frame& frame) {
  const auto intermediates = memory::allocate_scratch(plan.intermediate_bytes);
  const auto planes_of = [&](const picture::Rendering& rendering) {
    if (rendering.output) return frame.output(*rendering.output).planes;
    std::array<Plane, max_planes> planes{};
    for (std::size_t index = 0; index < rendering.plane_count; ++index) {
      planes[index] = {.data = intermediates.get() + rendering.offsets[index],
                       .pitch = rendering.pitches[index]};
    }
    return planes;
  };

  // A frame that has left a kernel route has a reason. It is most likely damaged.
  const bool is_suspect = !frame.reason.empty();
  Damage worst = Damage::none;
  for (std::size_t field = 0; field < plan.field_count; ++field) {
    const auto render_all = [&](const CodedPicture& coded) {
      Damage warning = Damage::none;
      for (const picture::Rendering& rendering : plan.renderings) {
        warning = std::max(warning, render(plan, rendering, field, coded, planes_of(rendering)));
      }
      return warning;
    };
    const jpeg::Header& header = plan.fields[field];
    if (huffman == nullptr || !header.libjpeg_reason.empty()) {
      worst = std::max(worst, render_all({header, limits}));
      continue;
    }
    Damage found = huffman->unstuff(header);
    if (found == Damage::none && is_suspect) found = huffman->judge(header);
    if (found == Damage::none) {
      render_all({header, limits, huffman});
      found = huffman->judge(header);
    }
    if (found != Damage::none) render_all({header, limits});
    worst = std::max(worst, found);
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
