// GPU Huffman, step 4: each chunk's notes become entries of the block index, and each restart
// interval is checked to hold the blocks that it should. A team of GATHER_TEAM work-items takes a
// chunk, so that its loads and stores are contiguous.

/// No block of 8-bit samples has a larger DC. One that drifts there is caught before it can wrap
/// around in a note, since a difference is at most half of this.
enum { DC_LIMIT = 4096 };

/// One work-item counts an interval's spare bytes. A longer stretch is left to the host.
enum { MAX_SPARE_STRETCH = 1 << 18 };

/// The parts of Faults::scan.
enum { DAMAGED_INTERVAL = 1, SPARE_AT_ONE_RESTART = 2 };

/// Spare bytes at exactly one restart marker are a fault. The first work-item to find some raises
/// it, and the second takes it back. The sum is the same in whichever order they get there.
INLINE void count_spare_restart(global Picture* picture, global Faults* faults) {
  const uint found_before = atomic_inc(&picture->spare_restarts);
  if (found_before == 0) atomic_add(&faults->scan, (uint)SPARE_AT_ONE_RESTART);
  if (found_before == 1) atomic_sub(&faults->scan, (uint)SPARE_AT_ONE_RESTART);
}

/// Checks what a chunk gives to its interval, which still lacks `missing` blocks at the chunk's
/// start. Returns false if the picture must go to libjpeg-turbo.
INLINE bool check_chunk(global uchar* input, global Picture* picture, const ChunkBlocks* blocks,
                        uint missing) {
  const Chunk* chunk = blocks->chunk;
  global Faults* faults = AT(Faults, input, picture->faults);
  global const Interval* interval = AT(const Interval, input, picture->intervals) + chunk->interval;
  const uint end = chunk_end(input, picture, chunk->interval, chunk->begin);
  const uint last_block_end = missing < chunk->block_count
                                  ? chunk->begin + note_offset(blocks->notes[missing])
                                  : end + sync_bits(chunk->exit);
  const bool reads_past_end = last_block_end > interval->end * 8;

  const uint bad_block = chunk->bad_block & ~HAS_BAD_SYMBOL;
  if (bad_block <= blocks->count) {
    if (chunk->bad_block & HAS_BAD_SYMBOL) return false;
    // A bad code in the block that the scan's end cuts through is caused by that end.
    if (bad_block < blocks->count || !reads_past_end)
      atomic_or(&faults->concealed, (uint)RUN_PAST_BLOCK);
  }
  if (missing > chunk->block_count && end < interval->end * 8) return true; // More chunks follow.

  const bool is_last = chunk->interval + 1 == picture->interval_count;
  const bool is_short = missing > chunk->block_count || reads_past_end;
  if (is_last && (is_short || blocks->first + blocks->count < picture->block_count)) {
    if (!conceal_cut(input, picture, blocks, interval->end * 8, reads_past_end)) return false;
  }
  if (is_short) return is_last;

  const uint used = divide_up(last_block_end, 8);
  if (used + MAX_SPARE_STRETCH < interval->padding) return false;
  const uint spare = count_spare_bytes(input + picture->scan, SWAPPED, used, interval->padding);
  if (is_leftover_data(input + picture->scan, SWAPPED, last_block_end, spare)) return false;
  if (spare != 0 && !is_last && picture->interval_count >= MIN_INTERVALS_TO_SHOW_A_HABIT) {
    count_spare_restart(picture, faults);
  }
  return true;
}

kernel WORK_GROUP(GATHER_GROUP) void gather(global uchar* input, ulong pictures,
                                            global uchar* restrict index,
                                            global uchar* restrict scratch) {
  global Picture* picture = AT(Picture, input, pictures) + get_group_id(1);
  const uint number = get_global_id(0) / GATHER_TEAM;
  const uint member = get_global_id(0) % GATHER_TEAM;
  if (number >= picture->chunk_count) return;

  global const Chunk* chunks = AT(const Chunk, index, picture->chunks);
  const Chunk chunk = chunks[number];
  global const uint* notes = chunk_notes(scratch, picture, number, chunk.begin);
  const uint4 before = sums_in_interval(input, picture, chunks, number);

  // The walk may have read an interval's padding and spare bytes as blocks. Those are dropped here,
  // since the interval's number of blocks is known.
  const uint interval_start = chunk.interval * picture->blocks_in_interval;
  const uint wanted = min(picture->blocks_in_interval, picture->block_count - interval_start);
  if (before.w >= wanted) return;
  const uint missing = wanted - before.w;

  const ChunkBlocks blocks = {&chunk,
                              notes,
                              pack_dc_sums(before),
                              AT(uint2, index, picture->entries),
                              interval_start + before.w,
                              min(missing, (uint)chunk.block_count)};
  const uint place_components = picture->place_components;
  const uint places = picture->blocks_in_mcu;
  const uint stride = GATHER_TEAM % places;
  uint place = (before.w + member) % places;
  uint dc_bits = 0;
#pragma unroll 4
  for (uint at = member; at < blocks.count; at += GATHER_TEAM) {
    const uint note = notes[at];
    const int dc = note_dc(note, dc_sum_of(blocks.predictions, at_place(place_components, place)));
    blocks.entries[blocks.first + at] =
        (uint2)(chunk.begin + note_offset(note) + note_dc_length(note), dc);
    dc_bits |= dc + DC_LIMIT;
    place += place + stride < places ? stride : stride - places;
  }

  global Faults* faults = AT(Faults, input, picture->faults);
  if (dc_bits >= 2 * DC_LIMIT) atomic_or(&faults->range, 1U);
  if (member == 0 && !check_chunk(input, picture, &blocks, missing)) {
    atomic_or(&faults->scan, (uint)DAMAGED_INTERVAL);
  }
}
