#include "pipeline/batch_layout.hpp"

#include "jpeg/huffman_tables.hpp"
#include "jpeg/unstuff.hpp"

namespace mjpegcl::pipeline {
namespace {

/// Whole cache lines, so that no two threads write the same one.
std::size_t take(std::size_t& extent, std::size_t bytes) {
  return std::exchange(extent, extent + jpeg::round_up(bytes, 128));
}

Chunking choose_chunking(const jpeg::Header& header, std::size_t batch_bytes) {
  // A walk needs some five MCUs to fall into step, and a chunk should be worth its run-up.
  const std::size_t mcu_bits = header.scan.size() * 8 / header.mcu_count();
  const std::size_t run_up =
      std::clamp<std::size_t>(5 * mcu_bits, 1024, layout::MAX_CHUNK_BITS / 2);
  // A small batch leaves most of a GPU idle, and then short chunks are done sooner.
  constexpr std::size_t chunks_to_fill_a_gpu = 32768;
  const std::size_t chunk =
      std::clamp<std::size_t>(batch_bytes * 8 / chunks_to_fill_a_gpu, 512, 2 * run_up);

  const bool has_tiny_blocks = std::ranges::any_of(header.pairs(), [](const auto& pair) {
    return shortest_code(pair.dc) + shortest_code(pair.ac) < 4;
  });
  return {static_cast<std::uint32_t>(chunk), static_cast<std::uint32_t>(run_up),
          has_tiny_blocks ? 1U : 2U};
}

void allot_scan(Slot& slot, Extents& extents, const Slot* previous, std::size_t batch_bytes) {
  const jpeg::Header& header = slot.header();
  slot.builds_tables =
      previous == nullptr || !std::ranges::equal(header.pairs(), previous->header().pairs());
  slot.tables = slot.builds_tables
                    ? take(extents.data, table_entries(header.pairs()) * sizeof(std::uint32_t))
                    : previous->tables;
  slot.intervals = take(extents.data, header.interval_count() * sizeof(layout::Interval));
  slot.scan = take(extents.data, unstuffed_capacity(header));

  slot.chunking = choose_chunking(header, batch_bytes);
  const std::size_t bits = header.scan.size() * 8;
  const std::size_t chunks = bits / slot.chunking.chunk_bits + header.interval_count();
  slot.entries = take(extents.index, header.block_count() * sizeof(layout::BlockEntry));
  slot.chunks = take(extents.index, chunks * layout::CHUNK_RECORD_BYTES);
  slot.notes =
      take(extents.notes, ((bits >> slot.chunking.note_shift) + chunks) * sizeof(std::uint32_t));
}

void allot_tokens(Slot& slot, Extents& extents) {
  slot.entries = take(extents.data, slot.header().block_count() * sizeof(layout::BlockEntry));
  slot.scan = take(extents.data, token_capacity(slot.header()) * sizeof(std::uint16_t));
}

} // namespace

Slot allot_picture(Extents& extents, Job& job, std::size_t field, const Slot* previous,
                   std::size_t batch_bytes) {
  Slot slot{.job = &job, .field = field};
  if (job.frame.route == Route::device) {
    allot_scan(slot, extents, previous, batch_bytes);
  } else {
    allot_tokens(slot, extents);
  }
  const picture::Geometry& geometry = job.plan.geometry;
  for (std::size_t index = 0; index < geometry.component_count; ++index) {
    const picture::ComponentPlane& plane = geometry.components[index];
    // An upsampled strip may be read to its end past the last row's.
    slot.planes[index] =
        take(extents.planes, plane.pitch * plane.padded_rows + layout::STRIP_PIXELS);
  }
  ++extents.pictures;
  return slot;
}

} // namespace mjpegcl::pipeline
