#include "pipeline/describe.hpp"

#include "jpeg/huffman_tables.hpp"
#include "picture/conversion.hpp"

#include <cstddef>

namespace mjpegcl::pipeline {
namespace {

using jpeg::divide_up;
using layout::Picture;

static_assert(sizeof(Picture) % 16 == 0 && sizeof(layout::Component) % 16 == 0 &&
                  (offsetof(Picture, components) + offsetof(layout::Component, dequantizers)) %
                          16 ==
                      0,
              "the kernels load the dequantisers 16 bytes at a time");

/// T.81 figure A.6: where each coefficient of the zigzag order lies, as row * 8 + column.
constexpr auto zigzag_order = [] {
  std::array<std::uint8_t, layout::BLOCK_COEFFICIENTS> order{};
  auto* next = order.begin();
  for (int diagonal = 0; diagonal < 15; ++diagonal) {
    for (int step = 0; step <= diagonal; ++step) {
      const int row = diagonal % 2 == 1 ? step : diagonal - step;
      const int column = diagonal - row;
      if (row < 8 && column < 8) *next++ = row * 8 + column;
    }
  }
  return order;
}();

/// The pixels of the field that its output planes are made from.
Rect needed_pixels(const Slot& slot) {
  const Frame& frame = slot.job->frame;
  int left = INT_MAX;
  int top = INT_MAX;
  int right = 0;
  int bottom = 0;
  for (std::size_t index = 0; index < frame.plane_count; ++index) {
    const Rect& rect = slot.job->plan.windows[slot.field][index].source;
    const auto [across, down] = frame.planes[index].subsampling;
    left = std::min(left, rect.x * across);
    top = std::min(top, rect.y * down);
    right = std::max(right, (rect.x + rect.width) * across);
    bottom = std::max(bottom, (rect.y + rect.height) * down);
  }
  return {left, top, right - left, bottom - top};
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

void describe_components(const Slot& slot, Picture& picture) {
  const jpeg::Header& header = slot.header();
  const bool luma_only = slot.job->frame.format == PixelFormat::gray && picture.rgb_coded == 0;
  const Rect pixels = needed_pixels(slot);
  std::uint32_t place = 0;
  for (std::uint32_t index = 0; index < header.component_count; ++index) {
    const jpeg::Component& coded = header.components()[index];
    const picture::ComponentPlane& plane = slot.job->plan.geometry.components[index];
    layout::Component& component = picture.components[index];
    component.plane = slot.planes[index];
    component.pitch = plane.pitch;
    component.width = plane.width;
    component.height = plane.height;
    component.block_size = plane.block_size;
    // luma_to_rgb.cl takes luma's blocks in pairs.
    if (index == 0 || !luma_only) set_window(component, plane, pixels, index == 0 ? 2 : 1);
    component.mcu_columns = coded.sampling.horizontal;
    component.mcu_rows = coded.sampling.vertical;
    component.first_place = place;
    component.table_pair = coded.table_pair;
    component.expand_x = plane.subsampling.horizontal;
    component.expand_y = plane.subsampling.vertical;
    component.smooth = plane.smooth ? 1 : 0;
    for (std::size_t zigzag = 0; zigzag < zigzag_order.size(); ++zigzag) {
      // A larger quantiser is out of range with any coefficient but zero, and could overflow.
      const int quantizer = std::min(coded.quantizer(zigzag), layout::MAX_BLOCK_ENERGY + 1);
      component.dequantizers[zigzag] =
          zigzag_order[zigzag] * sizeof(std::int16_t) << 16 | quantizer;
    }
    component.dequantizers[zigzag_order.size()] = zigzag_order.size() * sizeof(std::int16_t) << 16;
    place += coded.blocks_in_mcu();
  }
}

void describe_targets(const Slot& slot, Picture& picture) {
  const Job& job = *slot.job;
  for (std::size_t index = 0; index < job.frame.plane_count; ++index) {
    const Plane& plane = job.frame.planes[index];
    const auto& [rect, first_row] = job.plan.windows[slot.field][index];
    layout::Target& target = picture.targets[index];
    target.offset = plane.offset + first_row * plane.pitch;
    target.pitch = plane.pitch * job.plan.field_count;
    target.buffer = slot.target_buffers[index];
    target.x = rect.x;
    target.y = rect.y;
    target.width = rect.width;
    target.height = rect.height;
  }
}

/// An empty block is a DC difference of zero and an end of block, which both have the symbol 0.
void describe_flat_pattern(const jpeg::Header& header, Picture& picture) {
  std::array<jpeg::Code, max_planes> empty_blocks{};
  for (std::size_t pair = 0; pair < header.pair_count; ++pair) {
    const jpeg::Code dc = find_code(header.pairs()[pair].dc, 0);
    const jpeg::Code ac = find_code(header.pairs()[pair].ac, 0);
    if (dc.length == 0 || ac.length == 0) return;
    empty_blocks[pair] = {dc.bits << ac.length | ac.bits, dc.length + ac.length};
  }
  std::uint64_t bits = 0;
  int length = 0;
  for (std::uint32_t block = 0; length < 32; ++block) {
    const jpeg::Code& code =
        empty_blocks[layout::at_place(picture.place_pairs, block % picture.period)];
    bits = bits << code.length | code.bits;
    length += code.length;
    if (block + 1 == picture.period && length <= 32) picture.flat_length = length;
  }
  picture.flat_bits = bits >> (length - 32);
}

} // namespace

Picture describe(const Slot& slot) {
  const Job& job = *slot.job;
  const jpeg::Header& header = slot.header();
  Picture picture{};
  picture.tables = slot.tables;
  picture.intervals = slot.intervals;
  picture.scan = slot.scan;
  picture.entries = slot.entries;
  picture.chunks = slot.chunks;
  picture.notes = slot.notes;

  picture.width = job.plan.geometry.width;
  picture.height = job.plan.geometry.height;
  picture.component_count = header.component_count;
  picture.rgb_coded = header.color_space == ColorSpace::rgb ? 1 : 0;
  picture.mcus_in_row = header.mcu_columns();
  picture.blocks_in_mcu = header.blocks_in_mcu();
  picture.blocks_in_interval = header.mcus_in_interval() * picture.blocks_in_mcu;
  picture.block_count = header.block_count();
  picture.conversion = picture::conversion(job.plan.input_range, job.frame.range);
  describe_components(slot, picture);
  describe_targets(slot, picture);

  if (job.frame.route == Route::device) {
    picture.interval_count = header.interval_count();
    picture.chunk_bits = slot.chunking.chunk_bits;
    picture.run_up_bits = slot.chunking.run_up_bits;
    picture.note_shift = slot.chunking.note_shift;
    picture.pair_count = header.pair_count;
    const jpeg::McuPattern pattern = header.pattern();
    picture.place_pairs = pattern.pairs;
    picture.place_components = pattern.components;
    picture.period = pattern.period;
    describe_flat_pattern(header, picture);
  }
  return picture;
}

} // namespace mjpegcl::pipeline
