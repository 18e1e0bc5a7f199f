// The GPU Huffman route: kernels find the blocks in each scan. The CPU at most unstuffs it.
#include "jpeg/huffman_tables.hpp"
#include "jpeg/unstuff.hpp"
#include "kernel_routes/huffman_route.hpp"

namespace mjpegcl::kernel_routes {
namespace {

using jpeg::Damage;

Chunking choose_chunking(const jpeg::Header& header, std::size_t batch_bytes) {
  // A walk needs about five MCUs to fall into step, so it starts that far ahead of its chunk. The
  // chunk should be long compared with this run-up.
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

/// Some cameras pad a scan with zeros to a fixed size. No walk falls into step in those, so they
/// are cut off; if that takes real data, the frame only goes to libjpeg-turbo. Zeros are likely to
/// be real where they spell an end of block: FFmpeg's black frames hold nothing else.
std::size_t padding_to_keep(const jpeg::Header& header) {
  const bool zeros_end_blocks = std::ranges::any_of(header.pairs(), [](const auto& pair) {
    return !pair.ac.symbols().empty() && pair.ac.symbols().front() == 0;
  });
  const std::size_t blocks = header.mcus_in_interval() * header.blocks_in_mcu();
  return jpeg::max_blocks_in_mcu * layout::MAX_BLOCK_BYTES + (zeros_end_blocks ? blocks : 0);
}

/// Unstuffs the slot's scan into the input, and numbers the chunks of its intervals.
bool unstuff_on_host(const Slot& slot, std::uint8_t* input, layout::Picture& picture) {
  auto* intervals = at<layout::Interval>(input, slot.intervals);
  auto [damage, interval_count, may_end_early] =
      unstuff(slot.header(), jpeg::ScanFor::kernels, input + slot.scan, intervals);
  if (damage != Damage::none && !may_end_early) return false;

  const std::size_t kept_padding = padding_to_keep(slot.header());
  std::uint32_t chunks = 0;
  for (layout::Interval& interval : std::span{intervals, interval_count}) {
    if (interval.end > interval.padding + kept_padding) {
      interval.end = interval.padding + kept_padding;
      may_end_early = false;
    }
    interval.first_chunk = chunks;
    chunks += jpeg::divide_up((interval.end - interval.begin) * 8, picture.chunk_bits);
  }
  picture.interval_count = interval_count;
  picture.chunk_count = chunks;
  picture.may_end_early = may_end_early ? 1 : 0;
  return true;
}

std::size_t most_chunks(const Slot& slot) {
  const jpeg::Header& header = slot.header();
  return header.scan.size() * 8 / slot.chunking.chunk_bits + header.interval_count();
}

/// An empty block is a DC difference of zero and an end of block, which both have the symbol 0.
void describe_flat_pattern(const jpeg::Header& header, layout::Picture& picture) {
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

void describe_scan(const Slot& slot, layout::Picture& picture) {
  const jpeg::Header& header = slot.header();
  picture.interval_count = header.interval_count();
  if (slot.stuffed) {
    picture.stuffed_scan = slot.stuffed->offset;
    picture.stuffed_bytes = header.scan.size();
  }
  picture.chunk_count = most_chunks(slot);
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

class DeviceRoute final : public HuffmanRoute {
public:
  [[nodiscard]] Route name() const override { return Route::device; }
  [[nodiscard]] bool uploads_scans() const override { return true; }

  [[nodiscard]] int gpu_lanes() const override { return 8; }
  /// To host memory the link sets the pace, and pinning is slow, so those batches are smaller.
  [[nodiscard]] scheduler::Workload gpu_workload(int /*threads*/) const override {
    return {.batch_pixels = 64 * full_hd_pixels, .batch_host_bytes = 28'000'000};
  }

  void allot(Slot& slot, Extents& extents, const Slot* previous,
             std::size_t batch_bytes) const override {
    const jpeg::Header& header = slot.header();
    slot.builds_tables =
        previous == nullptr || !std::ranges::equal(header.pairs(), previous->header().pairs());
    slot.tables = slot.builds_tables
                      ? take(extents.data, table_entries(header.pairs()) * sizeof(std::uint32_t))
                      : previous->tables;
    slot.intervals = take(extents.data, header.interval_count() * sizeof(layout::Interval));
    slot.scan =
        take(slot.stuffed ? extents.unstuffed_scans : extents.data, unstuffed_capacity(header));

    slot.chunking = choose_chunking(header, batch_bytes);
    const std::size_t bits = header.scan.size() * 8;
    const std::size_t chunks = most_chunks(slot);
    slot.entries = take(extents.index, header.block_count() * sizeof(layout::BlockEntry));
    slot.chunks = take(extents.index, chunks * layout::CHUNK_RECORD_BYTES);
    slot.notes =
        take(extents.notes, ((bits >> slot.chunking.note_shift) + chunks) * sizeof(std::uint32_t));
  }

  bool stage(const Slot& slot, std::uint8_t* input, layout::Picture& picture,
             scheduler::Workspace& workspace, runtime::Profiler& profiler) const override {
    const jpeg::Header& header = slot.header();
    bool is_sound = true;
    profiler.time(Stage::unstuff, [&] {
      if (slot.builds_tables) {
        workspace.table.resize(table_entries(header.pairs()));
        build_tables(header.pairs(), workspace.table.data());
        stream_table(workspace.table, input, slot.tables);
      }
      describe_scan(slot, picture);
      if (!slot.stuffed) is_sound = unstuff_on_host(slot, input, picture);
    });
    return is_sound;
  }

  void enqueue(Lane& lane, const BatchBuffers& buffers, const Extents& extents,
               const PictureGrid& grid) const override {
    const auto launch = [&](Stage stage, const char* kernel_name, std::size_t items,
                            const auto&... more) {
      Kernel& kernel = lane.kernel({Variant::Kind::huffman}, kernel_name);
      kernel.set_arguments(buffers.input.for_kernels(), cl_ulong{extents.picture_offset(0)},
                           buffers.index, buffers.scratch, more...);
      lane.queue.launch(stage, kernel.handle, {items, extents.slots, 1}, {kernel.group, 1, 1});
    };
    constexpr std::size_t one_group = 1;
    const auto pairs = cl::Local(grid.table_pairs * layout::PAIR_ENTRIES * sizeof(cl_uint));
    if (extents.stuffed_scans > 0) launch(Stage::unstuff_on_device, "unstuff", one_group);
    launch(Stage::find_blocks, "find_blocks", grid.chunks, pairs);
    launch(Stage::repair, "repair", one_group, pairs);
    launch(Stage::number_blocks, "number_blocks", one_group);
    if (grid.mixes_dc) launch(Stage::number_blocks, "sort_dc", one_group);
    launch(Stage::gather, "gather", grid.chunks * gather_team);
  }
};

} // namespace

std::unique_ptr<HuffmanRoute> make_device_route() {
  return std::make_unique<DeviceRoute>();
}

} // namespace mjpegcl::kernel_routes
