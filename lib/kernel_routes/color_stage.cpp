#include "kernel_routes/color_stage.hpp"

#include "picture/conversion.hpp"
#include "picture/format.hpp"

namespace mjpegcl::kernel_routes {
namespace {

using Kind = Variant::Kind;

/// Which variant of the colour kernels suits the picture.
Subsampling chroma_variant(const picture::Geometry& geometry, ColorSpace color_space) {
  const auto& [luma, cb, cr] = geometry.components;
  const bool usual = color_space == ColorSpace::ycbcr && luma.subsampling == Subsampling{} &&
                     cb.subsampling == cr.subsampling &&
                     (cb.smooth || cb.subsampling == Subsampling{});
  return usual ? cb.subsampling : any_chroma;
}

layout::Rendering describe_rendering(const Slot& slot, const picture::Rendering& rendering,
                                     const Extents& extents, const BatchBuffers& buffers,
                                     Launch& launch) {
  const picture::FramePlan& plan = slot.job->plan;
  layout::Rendering record{};
  record.picture = slot.picture_offset(extents, rendering.geometry);
  record.keeps_luma =
      std::ranges::count(plan.renderings, rendering.geometry, &picture::Rendering::geometry) > 1
          ? 1
          : 0;
  record.conversion = picture::conversion(plan.input_range, rendering.range, plan.matrix);
  for (std::size_t index = 0; index < rendering.plane_count; ++index) {
    const auto [rect, first_row] = plan.field_part(rendering.rects[index], slot.field);
    DevicePlane rows = rendering_plane(slot, rendering, index, buffers);
    rows.offset += first_row * rows.pitch;
    rows.pitch *= plan.field_count;
    layout::Target& target = record.targets[index] =
        launch.target_for(rows, rect.width, rect.height);
    target.x = rect.x;
    target.y = rect.y;
  }
  return record;
}

} // namespace

ColorStage::ColorStage(const opencl::Device& device, std::span<Slot> slots)
    : is_cpu_{device.is_cpu()} {
  items_.reserve(slots.size());
  for (Slot& slot : slots) {
    const picture::FramePlan& plan = slot.job->plan;
    for (const picture::Rendering& rendering : plan.renderings) {
      if (is_component_planes(plan, rendering)) continue;
      Variant variant{
          .kind = Kind::color,
          .format = rendering.format,
          .chroma = chroma_variant(plan.geometries[rendering.geometry], slot.header().color_space)};
      if (!is_cpu_ && !slot.fused_rendering && picture::is_packed_rgb(rendering.format) &&
          plan.geometries[rendering.geometry].scale == 1 && variant.chroma != any_chroma) {
        variant.kind = Kind::luma_to_rgb;
        variant.full_range = plan.input_range == Range::full;
        slot.fused_rendering = &rendering - plan.renderings.data();
      }
      items_.push_back({variant, &slot, &rendering});
    }
  }
  // luma_to_rgb comes first, since the other kernels may read the luma that it leaves.
  static_assert(Kind::luma_to_rgb < Kind::color);
  std::ranges::stable_sort(items_, {}, [](const Item& item) {
    const auto [across, down] = item.variant.chroma;
    return std::tuple{item.variant.kind, item.variant.format, across, down,
                      item.variant.full_range};
  });
}

void ColorStage::write_records(std::uint8_t* input, const Extents& extents,
                               const BatchBuffers& buffers) {
  for (std::size_t number = 0; number < items_.size(); ++number) {
    const auto& [variant, slot, rendering] = items_[number];
    if (launches_.empty() || !launches_.back().can_take(variant, rendering->plane_count)) {
      launches_.push_back({variant, number});
    }
    Launch& launch = launches_.back();
    ++launch.record_count;
    const layout::Rendering record =
        describe_rendering(*slot, *rendering, extents, buffers, launch);
    *at<layout::Rendering>(input, extents.rendering_offset(number)) = record;
    // For write_output, a GPU has a work-item for each strip, and a CPU one for each row.
    constexpr std::size_t strip = layout::STRIP_PIXELS;
    for (const layout::Target& target : record.targets) {
      launch.grids[0].widen_to(
          is_cpu_ ? 1 : jpeg::divide_up(target.x % strip + target.width, strip), target.height);
    }
  }
}

void ColorStage::enqueue(Lane& lane, const BatchBuffers& buffers, const Extents& extents,
                         const PictureGrid& pictures) const {
  const cl::Buffer& input = buffers.input.for_kernels();
  for (const Launch& launch : launches_) {
    const cl_ulong records = extents.rendering_offset(launch.first_record);
    if (launch.variant.kind == Kind::luma_to_rgb) {
      Kernel& kernel = lane.kernel(launch.variant, "luma_to_rgb");
      launch.set_targets(kernel, kernel.set_arguments(input, records, buffers.index,
                                                      buffers.scratch, input, buffers.scratch));
      lane.queue.launch(Stage::color, kernel.handle,
                        {pictures.luma_blocks / 2, launch.record_count, 1}, {kernel.group, 1, 1});
    } else {
      Kernel& kernel = lane.kernel(launch.variant, "write_output");
      launch.set_targets(kernel, kernel.set_arguments(input, records, buffers.scratch));
      launch.enqueue(lane, Stage::color, kernel, launch.grids[0], is_cpu_ ? 1 : 32);
    }
  }
}

} // namespace mjpegcl::kernel_routes
