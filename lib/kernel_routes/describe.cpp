#include "kernel_routes/describe.hpp"

#include "fallback/idct_probe.hpp"
#include "jpeg/huffman_tables.hpp"
#include "jpeg/zigzag.hpp"

#include <cstddef>

namespace mjpegcl::kernel_routes {
namespace {

using jpeg::divide_up;
using jpeg::zigzag_order;
using layout::Picture;

static_assert(sizeof(Picture) % 16 == 0 && sizeof(layout::Component) % 16 == 0 &&
                  (offsetof(Picture, components) + offsetof(layout::Component, dequantizers)) %
                          16 ==
                      0,
              "the kernels load the dequantisers 16 bytes at a time");

/// What the renderings at one geometry need of a field.
struct Demand {
  std::optional<Rect> pixels; ///< Unset if they need nothing.
  bool needs_color = false;
};

Demand demand_on(const Slot& slot, std::size_t geometry) {
  const picture::FramePlan& plan = slot.job->plan;
  Demand demand;
  for (const picture::Rendering& rendering : plan.renderings) {
    if (rendering.geometry != geometry) continue;
    demand.needs_color |= rendering.format != PixelFormat::gray;
    for (std::size_t index = 0; index < rendering.plane_count; ++index) {
      const auto [x, y, width, height] = plan.field_part(rendering.rects[index], slot.field).source;
      const auto [across, down] = plan.geometries[geometry].subsampling(rendering.format, index);
      const Rect pixels{x * across, y * down, width * across, height * down};
      demand.pixels = picture::bounding_rect(demand.pixels.value_or(pixels), pixels);
    }
  }
  return demand;
}

/// The blocks that cover those pixels, and the one sample around them that upsampling reads.
/// They come in groups of `step` columns.
void set_window(layout::Component& component, const picture::ComponentPlane& plane,
                const Rect& pixels, int step) {
  const int margin = plane.smooth ? 1 : 0;
  const auto cover = [&](int begin, int size, int subsampling, int samples, int unit) {
    const int first = std::max(begin / subsampling - margin, 0) / unit;
    const int end = std::min(divide_up(begin + size, subsampling) + margin, samples);
    return std::pair{first, divide_up(end, unit) - first};
  };
  const auto [across, down] = plane.subsampling;
  const auto [x, columns] =
      cover(pixels.x, pixels.width, across, plane.width, plane.block_size * step);
  const auto [y, rows] = cover(pixels.y, pixels.height, down, plane.height, plane.block_size);
  component.window_x = x * step;
  component.window_y = y;
  component.window_columns = columns * step;
  component.window_blocks = columns * step * rows;
}

void set_dequantizers(layout::Component& component, const jpeg::Component& coded) {
  const std::array quantizers = coded.quantizer_values();
  int largest = 0;
  for (std::size_t zigzag = 0; zigzag < zigzag_order.size(); ++zigzag) {
    // A larger quantiser is out of range with any coefficient but zero, and could overflow.
    const int quantizer = std::min(quantizers[zigzag], layout::MAX_BLOCK_ENERGY + 1);
    const std::uint32_t offset = zigzag_order[zigzag] * sizeof(std::int16_t);
    component.dequantizers[zigzag] = offset << 16 | quantizer;
    largest = std::max(largest, quantizer);
  }
  component.overflows_as_x86 =
      largest <= layout::MAX_BLOCK_ENERGY && fallback::has_x86_simd_idct() ? 1 : 0;
}

void describe_components(const Slot& slot, std::size_t geometry, Picture& picture) {
  const jpeg::Header& header = slot.header();
  const Demand demand = demand_on(slot, geometry);
  const bool luma_only = !demand.needs_color && picture.rgb_coded == 0;
  std::uint32_t place = 0;
  for (std::uint32_t index = 0; index < header.component_count; ++index) {
    const jpeg::Component& coded = header.components()[index];
    const picture::ComponentPlane& plane = slot.job->plan.geometries[geometry].components[index];
    layout::Component& component = picture.components[index];
    component.plane = slot.plane_offset(geometry, index);
    component.pitch = plane.pitch;
    component.width = plane.width;
    component.height = plane.height;
    component.block_size = plane.block_size;
    // luma_to_rgb.cl takes luma's blocks in pairs.
    if (demand.pixels && (index == 0 || !luma_only)) {
      set_window(component, plane, *demand.pixels, index == 0 ? 2 : 1);
    }
    component.mcu_columns = coded.sampling.horizontal;
    component.mcu_rows = coded.sampling.vertical;
    component.first_place = place;
    component.table_pair = coded.table_pair;
    component.long_ac_codes = long_ac_codes(header.pairs(), coded.table_pair);
    component.expand_x = plane.subsampling.horizontal;
    component.expand_y = plane.subsampling.vertical;
    component.smooth = plane.smooth ? 1 : 0;
    set_dequantizers(component, coded);
    place += coded.blocks_in_mcu();
  }
}

} // namespace

Picture describe(const Slot& slot, const Extents& extents, std::size_t geometry) {
  const picture::FramePlan& plan = slot.job->plan;
  const jpeg::Header& header = slot.header();
  Picture picture{};
  picture.tables = slot.tables;
  picture.intervals = slot.intervals;
  picture.scan = slot.scan + (slot.stuffed ? extents.unstuffed_scans_offset() : 0);
  picture.entries = slot.entries;
  picture.chunks = slot.chunks;
  picture.notes = slot.notes;

  picture.width = plan.geometries[geometry].width;
  picture.height = plan.geometries[geometry].height;
  picture.component_count = header.component_count;
  picture.rgb_coded = header.color_space == ColorSpace::rgb ? 1 : 0;
  picture.mcus_in_row = header.mcu_columns();
  picture.blocks_in_mcu = header.blocks_in_mcu();
  picture.blocks_in_interval = header.mcus_in_interval() * picture.blocks_in_mcu;
  picture.block_count = header.block_count();
  const bool fuses_luma =
      slot.fused_rendering && plan.renderings[*slot.fused_rendering].geometry == geometry;
  picture.first_component = fuses_luma ? 1 : 0;
  describe_components(slot, geometry, picture);
  return picture;
}

} // namespace mjpegcl::kernel_routes
