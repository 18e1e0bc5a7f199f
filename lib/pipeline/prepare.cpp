#include "pipeline/prepare.hpp"

#include "jpeg/huffman_tables.hpp"
#include "jpeg/unstuff.hpp"
#include "pipeline/describe.hpp"

namespace mjpegcl::pipeline {
namespace {

using jpeg::Damage;

template <typename Type>
Type* at(std::uint8_t* buffer, std::size_t offset) {
  return reinterpret_cast<Type*>(buffer + offset);
}

/// Numbers the chunks of each interval, and returns how many there are in all.
///
/// Some cameras pad a scan with zeros to a fixed size. No walk falls into step in those, so they
/// are cut off; if that takes real data, the frame only goes to libjpeg-turbo. Zeros are likely to
/// be real where they spell an end of block: FFmpeg's black frames hold nothing else.
std::uint32_t cut_into_chunks(const jpeg::Header& header, std::span<layout::Interval> intervals,
                              std::uint32_t chunk_bits) {
  const bool zeros_end_blocks = std::ranges::any_of(header.pairs(), [](const auto& pair) {
    return !pair.ac.symbols().empty() && pair.ac.symbols().front() == 0;
  });
  const std::size_t blocks = header.mcus_in_interval() * header.blocks_in_mcu();
  const std::size_t kept_padding =
      jpeg::max_blocks_in_mcu * layout::MAX_BLOCK_BYTES + (zeros_end_blocks ? blocks : 0);

  std::uint32_t chunks = 0;
  for (layout::Interval& interval : intervals) {
    interval.end = std::min<std::size_t>(interval.end, interval.padding + kept_padding);
    interval.first_chunk = chunks;
    chunks += jpeg::divide_up((interval.end - interval.begin) * 8, chunk_bits);
  }
  return chunks;
}

Damage stage_scan(const Slot& slot, std::uint8_t* input, layout::Picture& picture,
                  opencl::Profiler& profiler) {
  const jpeg::Header& header = slot.header();
  const std::span intervals{at<layout::Interval>(input, slot.intervals), header.interval_count()};
  Damage damage = Damage::none;
  profiler.time(Stage::unstuff, [&] {
    if (slot.builds_tables) build_tables(header.pairs(), at<std::uint32_t>(input, slot.tables));
    picture = describe(slot);
    damage = unstuff(header, jpeg::ScanFor::kernels, input + slot.scan, intervals.data());
    if (damage != Damage::none) return;
    picture.chunk_count = cut_into_chunks(header, intervals, picture.chunk_bits);
  });
  return damage;
}

Damage stage_tokens(const Slot& slot, std::uint8_t* input, layout::Picture& picture,
                    jpeg::HostHuffman& huffman, opencl::Profiler& profiler) {
  Damage damage = Damage::none;
  profiler.time(Stage::unstuff, [&] {
    picture = describe(slot);
    damage = huffman.unstuff(slot.header());
  });
  if (damage != Damage::none) return damage;
  profiler.time(Stage::huffman, [&] {
    damage = huffman.unpack(slot.header(), at<layout::BlockEntry>(input, slot.entries),
                            at<std::uint16_t>(input, slot.scan));
  });
  return damage;
}

} // namespace

void prepare_picture(const Slot& slot, std::size_t number, const Extents& extents,
                     std::uint8_t* input, Workspace& workspace,
                     opencl::Profiler& profiler) noexcept {
  layout::Picture& picture = *at<layout::Picture>(input, extents.picture_offset(number));
  bool ready = false;
  try {
    ready = Damage::none == (slot.job->frame.route == Route::device
                                 ? stage_scan(slot, input, picture, profiler)
                                 : stage_tokens(slot, input, picture, workspace.huffman, profiler));
  } catch (const std::bad_alloc&) {
    ready = false; // The libjpeg route tries again, and reports it if it has no memory either.
  }
  if (!ready) {
    picture = {};
    picture.chunk_bits = layout::MAX_CHUNK_BITS;
  }
  picture.faults = extents.faults_offset(number);
  *at<layout::Faults>(input, picture.faults) = {.scan = ready ? 0U : 1U, .range = 0};
}

} // namespace mjpegcl::pipeline
