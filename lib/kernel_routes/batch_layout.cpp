#include "kernel_routes/batch_layout.hpp"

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

Slot allot_slot(Extents& extents, Job& job, std::size_t field, const Slot* previous) {
  const picture::FramePlan& plan = job.plan;
  Slot slot{.job = &job,
            .field = field,
            .number = extents.slots++,
            .first_further_picture = extents.further_pictures};
  extents.further_pictures += plan.geometries.size() - 1;
  extents.renderings += plan.renderings.size();
  slot.intermediates =
      field == 0 ? take(extents.pixels, plan.intermediate_bytes) : previous->intermediates;
  slot.planes = extents.pixels;
  extents.pixels = slot.plane_offset(plan.geometries.size(), 0);
  return slot;
}

} // namespace mjpegcl::kernel_routes
