// A scan that ends too soon, which is the commonest damage. The kernels conceal it as libjpeg-turbo
// does: the MCU in which the data runs out is read on as if zero bits followed, and all later
// blocks are empty, which shows as grey.

/// The blocks that a chunk gives to its picture.
typedef struct {
  const Chunk* chunk;
  global const uint* notes;
  DcSums predictions;    ///< At the chunk's start.
  global uint2* entries; ///< The picture's, as BlockEntry.
  uint first;            ///< The number of the chunk's first block in the picture.
  uint count;
} ChunkBlocks;

/// A component's DC prediction after the chunk's blocks.
INLINE int last_dc(global const Picture* picture, const ChunkBlocks* blocks, uint component) {
  if ((blocks->first + blocks->count) % picture->blocks_in_interval == 0) return 0;
  uint note = 0;
  for (uint at = sub_sat(blocks->count, picture->blocks_in_mcu); at < blocks->count; ++at) {
    const uint place = (blocks->first + at) % picture->blocks_in_mcu;
    if (at_place(picture->place_components, place) == component) note = blocks->notes[at];
  }
  return note_dc(note, dc_sum_of(blocks->predictions, component));
}

/// Adds the blocks that libjpeg-turbo reads from zero bits after those of the scan's last chunk.
/// Their entries all point to the zeros that pad the scan, from bit `end` on. Returns false if the
/// kernels cannot tell what libjpeg-turbo would make of it.
INLINE bool conceal_cut(global uchar* input, global const Picture* picture,
                        const ChunkBlocks* blocks, uint end, bool has_read_past_end) {
  if (!picture->may_end_early) return false;
  const uint places = picture->blocks_in_mcu;
  const uint found = blocks->first + blocks->count;
  const uint decoded = divide_up(found + !has_read_past_end, places) * places;

  global const uint* tables = AT(const uint, input, picture->tables);
  uint component = MAX_COMPONENTS;
  int dc = 0;
  for (uint number = found; number < decoded; ++number) {
    const uint place = number % places;
    global const uint* pair = tables + at_place(picture->place_pairs, place) * PAIR_ENTRIES;
    const uint dc_symbol = resolve(pair[0], 0, tables);
    if (is_bad_symbol(dc_symbol) || is_bad_symbol(resolve(pair[TABLE_ENTRIES], 0, tables)))
      return false;
    if (component != at_place(picture->place_components, place)) {
      component = at_place(picture->place_components, place);
      dc = last_dc(picture, blocks, component);
    }
    dc += symbol_value(dc_symbol, 0);
    blocks->entries[number] = (uint2)(end, dc);
  }

  global Faults* faults = AT(Faults, input, picture->faults);
  faults->lost_blocks = picture->block_count - decoded;
  const bool lacks_intervals =
      picture->interval_count * picture->blocks_in_interval < picture->block_count;
  atomic_or(&faults->concealed, lacks_intervals ? (uint)LACKS_INTERVALS : (uint)ENDS_EARLY);
  return true;
}
