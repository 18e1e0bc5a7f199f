#include "kernel_routes/resize_stage.hpp"

#include "picture/format.hpp"

#include <bit>

namespace mjpegcl::kernel_routes {
namespace {

using jpeg::divide_up;
using jpeg::round_up;
using layout::QUAD_PIXELS;

/// How many pixels into a quad of its rows the source of resize_across begins.
int phase_of(const picture::FramePlan& plan, const picture::Resize& resize) {
  return resize.transposes ? 0 : plan.source_in_rendering(resize).x % QUAD_PIXELS;
}

std::size_t pitch_for(int width, int pixel_bytes) {
  return static_cast<std::size_t>(round_up(width, QUAD_PIXELS)) * pixel_bytes;
}

} // namespace

void ResizeStage::allot(const Slot& slot, Extents& extents) {
  const Job& job = *slot.job;
  for (const picture::Resize& resize : job.plan.resizes) {
    Item item{slot.number, &resize};
    const int rows = resize.down.source_length;
    if (resize.transposes) {
      item.transposed_pitch = pitch_for(resize.across.source_length, resize.channels);
      item.transposed = take(extents.resize_passes, item.transposed_pitch * rows);
    }
    item.narrowed_pitch = pitch_for(job.frame.output(resize.output).planes[resize.plane].width,
                                    std::bit_ceil<unsigned>(resize.channels));
    item.narrowed =
        take(extents.resize_passes, item.narrowed_pitch * round_up(rows, layout::ACROSS_ROWS));

    item.across =
        tables_.allot_taps(extents, resize.across, QUAD_PIXELS, phase_of(job.plan, resize));
    item.down = tables_.allot_taps(extents, resize.down, 1, 0);
    const Output& request = job.plan.outputs[resize.output].request;
    if (request.sample_type != SampleType::uint8) {
      item.sample_table = tables_.allot_samples(extents, request) +
                          resize.plane * layout::BYTE_VALUES * sizeof(std::uint32_t);
    }
    items_.push_back(item);
    ++extents.resizes;
  }
}

void ResizeStage::shrink_to(const Extents& extents) {
  items_.resize(extents.resizes);
  tables_.shrink_to(extents);
}

layout::Resize ResizeStage::describe(const Item& item, const Slot& slot, const Extents& extents,
                                     const BatchBuffers& buffers, Launch& launch) {
  const Job& job = *slot.job;
  const picture::Resize& resize = *item.resize;
  const Frame& output = job.frame.output(resize.output);
  layout::Resize record{};

  const Rect rect = job.plan.source_in_rendering(resize);
  DevicePlane source =
      rendering_plane(slot, job.plan.renderings[resize.rendering], resize.plane, buffers);
  source.offset += rect.y * source.pitch + (rect.x - phase_of(job.plan, resize)) * resize.channels;
  record.upright = record.source = launch.target_for(source, rect.width, rect.height);
  record.transposes = resize.transposes ? 1 : 0;
  if (resize.transposes) {
    record.upright =
        launch.target_for({buffers.scratch(), extents.resize_passes_offset() + item.transposed,
                           item.transposed_pitch},
                          rect.height, rect.width);
  }
  record.narrowed = extents.resize_passes_offset() + item.narrowed;
  record.narrowed_pitch = item.narrowed_pitch;
  record.across = item.across;
  record.down = item.down;

  record.picture_x = resize.left;
  record.picture_y = resize.top;
  record.picture_width = resize.across.length;
  record.picture_height = resize.down.length;
  std::ranges::copy(resize.padding, record.padding);
  record.sample_table = item.sample_table;
  record.sample_bytes = picture::sample_bytes(output.sample_type);
  record.stored_channels = picture::channel_count(output.format, resize.plane);
  record.blue_first = picture::has_blue_first(output.format) ? 1 : 0;
  const std::size_t targets = output.format == PixelFormat::rgb_planar ? output.plane_count : 1;
  for (std::size_t index = 0; index < targets; ++index) {
    const std::size_t plane = resize.plane + index;
    record.targets[index] =
        launch.target_for(output_plane(job, resize.output, plane, buffers),
                          output.planes[plane].width, output.planes[plane].height);
  }
  return record;
}

void ResizeStage::write_records(std::uint8_t* input, std::span<const Slot> slots,
                                const Extents& extents, const BatchBuffers& buffers) {
  std::ranges::stable_sort(items_, {}, [](const Item& item) { return item.resize->channels; });
  for (std::size_t number = 0; number < items_.size(); ++number) {
    const Item& item = items_[number];
    const Variant variant{.kind = Variant::Kind::resize, .channels = item.resize->channels};
    constexpr std::size_t most_buffers = 2 + max_planes; // The source, scratch and the targets.
    if (launches_.empty() || !launches_.back().can_take(variant, most_buffers)) {
      launches_.push_back({variant, number});
    }
    Launch& launch = launches_.back();
    ++launch.record_count;
    const layout::Resize record = describe(item, slots[item.slot], extents, buffers, launch);
    *at<layout::Resize>(input, extents.resize_offset(number)) = record;

    auto& [transposing, across, down] = launch.grids;
    if (record.transposes != 0) {
      transposing.widen_to(record.source.width, divide_up(record.source.height, QUAD_PIXELS));
    }
    across.widen_to(record.picture_width, divide_up(record.upright.height, layout::ACROSS_ROWS));
    down.widen_to(divide_up(record.targets[0].width, QUAD_PIXELS), record.targets[0].height);
  }
}

void ResizeStage::enqueue(Lane& lane, const BatchBuffers& buffers, const Extents& extents) const {
  for (const Launch& launch : launches_) {
    const cl_ulong offset = extents.resize_offset(launch.first_record);
    const auto run = [&](const char* name, GridSize grid, std::size_t group_columns) {
      Kernel& kernel = lane.kernel(launch.variant, name);
      launch.set_targets(
          kernel, kernel.set_arguments(buffers.input.for_kernels(), offset, buffers.scratch));
      launch.enqueue(lane, Stage::resize, kernel, grid, group_columns);
    };
    const auto& [transposing, across, down] = launch.grids;
    if (transposing.rows > 0) run("transpose_pixels", transposing, 16);
    run("resize_across", across, 32);
    run("resize_down", down, 8);
  }
}

} // namespace mjpegcl::kernel_routes
