#include "kernel_routes/batch_layout.hpp"

#include "jpeg/scan_bytes.hpp"

namespace mjpegcl::kernel_routes {

std::size_t Slot::plane_offset(std::size_t geometry, std::size_t component) const {
  std::size_t offset = planes;
  for (std::size_t passed = 0; const picture::Geometry& sizes : job->plan.geometries) {
    for (std::size_t index = 0; index < sizes.component_count; ++index) {
      if (passed == geometry && index == component) return offset;
      const picture::ComponentPlane& plane = sizes.components[index];
      // An upsampled strip may be read to its end past the last row's.
      take(offset, plane.pitch * plane.padded_rows + layout::STRIP_PIXELS);
    }
    ++passed;
  }
  return offset;
}

bool is_component_planes(const picture::FramePlan& plan, const picture::Rendering& rendering) {
  const picture::Geometry& geometry = plan.geometries[rendering.geometry];
  const PixelFormat format = rendering.format;
  const bool keeps_components = format == PixelFormat::yuv ||
                                ((format == PixelFormat::gray || format == PixelFormat::yuv420p) &&
                                 plan.fields[0].color_space != ColorSpace::rgb &&
                                 rendering.plane_count <= geometry.component_count);
  if (rendering.output || !keeps_components || plan.field_count > 1 ||
      rendering.range != plan.input_range)
    return false;
  for (std::size_t index = 0; index < rendering.plane_count; ++index) {
    if (geometry.components[index].subsampling != geometry.subsampling(format, index)) return false;
  }
  return true;
}

Slot allot_slot(Extents& extents, Job& job, std::size_t field, const Slot* previous) {
  const picture::FramePlan& plan = job.plan;
  Slot slot{.job = &job,
            .field = field,
            .number = extents.slots++,
            .first_further_picture = extents.further_pictures};
  extents.further_pictures += plan.geometries.size() - 1;
  bool writes_intermediates = false;
  for (const picture::Rendering& rendering : plan.renderings) {
    if (is_component_planes(plan, rendering)) {
      extents.resizes_read_planes = true;
    } else {
      ++extents.renderings;
      writes_intermediates |= !rendering.output;
    }
  }
  if (writes_intermediates) {
    slot.intermediates =
        field == 0 ? take(extents.intermediates, plan.intermediate_bytes) : previous->intermediates;
  }
  slot.planes = extents.planes;
  extents.planes = slot.plane_offset(plan.geometries.size(), 0);
  return slot;
}

void stream_table(std::span<const std::uint32_t> table, std::uint8_t* input, std::size_t offset) {
  jpeg::stream(table.data(), input + offset, table.size_bytes());
  jpeg::finish_streaming();
}

} // namespace mjpegcl::kernel_routes
