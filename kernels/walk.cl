// Walking a chunk of a scan: passing over its Huffman codes to learn where its blocks begin.
//
// A scan is cut into chunks that never span a restart marker, and a chunk owns the blocks that
// begin in it. A walk that starts at the wrong bit soon falls into step with the true one
// (Weissenberger and Schmidt, "Accelerating JPEG Decompression on GPUs"), so all chunks are walked
// at once from guesses, and the few wrong ones again.

/// The state of a walk at the boundary of two chunks. Two walks that have the same are in step. It
/// is the bits from the boundary to the next block << 4 | that block's place in the period of table
/// pairs.
typedef ushort SyncState;

enum {
  STARTS_INTERVAL = 0xFFFF, ///< The entry of a chunk whose first block is known.
  NO_BAD_BLOCK = 0x7FFF,
  HAS_BAD_SYMBOL = 0x8000,
};

typedef struct {
  /// The DC differences of each component, and in w the blocks, added up: over this chunk at first,
  /// and after number_blocks over all chunks before it.
  uint4 sums;
  uint begin; ///< In bits.
  uint interval;
  SyncState entry;
  SyncState exit;
  ushort block_count;
  /// The first that ended badly, counted from one. HAS_BAD_SYMBOL is added unless all such blocks
  /// only had a run that was too long.
  ushort bad_block;
} Chunk;

typedef char chunk_has_the_size_that_the_host_allots[sizeof(Chunk) == CHUNK_RECORD_BYTES ? 1 : -1];

INLINE SyncState make_sync_state(uint bits, uint place) {
  return (SyncState)(bits << 4 | place);
}
INLINE uint sync_bits(SyncState state) {
  return state >> 4;
}
INLINE uint sync_place(SyncState state) {
  return state & 15;
}

// A note on a block: its offset in the chunk, the length of its DC symbol, and the low 14 bits of
// its component's DC differences, added up from the start of the chunk.
enum { NOTE_DC_SHIFT = 18 };

INLINE uint make_note(uint offset, uint dc_length, uint dc_sum) {
  return offset + dc_length * MAX_CHUNK_BITS + (dc_sum << NOTE_DC_SHIFT);
}
INLINE uint note_offset(uint note) {
  return note % MAX_CHUNK_BITS;
}
INLINE uint note_dc_length(uint note) {
  return note / MAX_CHUNK_BITS & 31;
}
/// The note's DC sum plus `base`, as a signed number of 14 bits.
INLINE int note_dc(uint note, uint base) {
  return (int)(note + (base << NOTE_DC_SHIFT)) >> NOTE_DC_SHIFT;
}

/// Each chunk has room for as many notes as the shortest blocks would need.
INLINE global uint* chunk_notes(global uchar* scratch, global const Picture* picture, uint chunk,
                                uint begin) {
  return AT(uint, scratch, picture->notes) + (begin >> picture->note_shift) + chunk;
}

INLINE uint chunk_end(global const uchar* input, global const Picture* picture, uint interval,
                      uint begin) {
  return min(begin + picture->chunk_bits,
             AT(const Interval, input, picture->intervals)[interval].end * 8);
}

// The three components' DC sums share a register, 21 bits each. Each starts half-way up, so that it
// never borrows from the next. Only the low 14 bits of a sum count.
typedef ulong DcSums;
enum { DC_SUM_BITS = 21 };

INLINE DcSums pack_dc_sums(uint4 sums) {
  const ulong4 fields = convert_ulong4(sums % (1U << 14) + (1U << (DC_SUM_BITS - 1)));
  return fields.x | fields.y << DC_SUM_BITS | fields.z << 2 * DC_SUM_BITS;
}

INLINE uint dc_sum_of(DcSums sums, uint component) {
  return (uint)(sums >> component * DC_SUM_BITS);
}

/// Returns the component's new sum.
INLINE uint add_dc(DcSums* sums, uint component, int difference) {
  *sums += (ulong)(long)difference << component * DC_SUM_BITS;
  return dc_sum_of(*sums, component);
}

/// As Chunk::sums has them.
INLINE uint4 chunk_sums(DcSums sums, uint block_count) {
  return (uint4)(dc_sum_of(sums, 0), dc_sum_of(sums, 1), dc_sum_of(sums, 2), block_count);
}

/// Where components share their tables, as in RGB-coded frames, a walk cannot tell them apart. It
/// then adds all DC differences to the first component's sum, and sort_dc sorts them out.
INLINE bool mixes_dc(global const Picture* picture) {
  return picture->period < picture->blocks_in_mcu;
}

/// What the walks over one picture read.
typedef struct {
  global const uint* words;
  global const uint* tables;
  local const uint* pairs; ///< The first level of `tables`.
  uint place_pairs;
  uint place_components;
  uint period;
} ScanTables;

INLINE ScanTables open_scan_tables(global const uchar* input, global const Picture* picture,
                                   local uint4* pairs) {
  const ScanTables scan = {AT(const uint, input, picture->scan),
                           AT(const uint, input, picture->tables),
                           (local const uint*)pairs,
                           picture->place_pairs,
                           mixes_dc(picture) ? 0 : picture->place_components,
                           picture->period};
  return scan;
}

/// The work-group fills in the first-level tables. A barrier must follow.
INLINE void load_pairs(const ScanTables* scan, global const Picture* picture, local uint4* pairs) {
  copy_to_local(pairs, scan->tables, picture->pair_count * PAIR_ENTRIES);
}

/// `step` is a skip from the start of `window`, whose advance is the zigzag position that it leads
/// to. Adds the next skip of the block to it, if that is an ordinary one and lies in the window.
INLINE uint lengthen_step(uint step, uint window, local const uint* ac_table) {
  const uint longer = step + skip_of(ac_table[lookup_index(window << skip_length(step))]);
  const bool has_ended = (step & skip_fields(0, ADVANCE_END_OF_BLOCK | BLOCK_COEFFICIENTS)) != 0;
  const bool fits = (longer & (SKIP_LENGTH_CARRY | skip_fields(0, BLOCK_COEFFICIENTS))) == 0;
  return !has_ended && fits ? longer : step;
}

/// Walks the blocks that begin before `end`, from `entry` past `begin`. Fills in what a walk can
/// tell of a chunk and, if `take_notes`, a note for each block.
INLINE Chunk walk(const ScanTables* scan, uint begin, uint end, SyncState entry, bool take_notes,
                  global uint* notes) {
  BitReader reader = open_bits(scan->words, begin + sync_bits(entry), true);
  uint place = sync_place(entry);
  DcSums dc_sums = pack_dc_sums((uint4)0);
  uint block_count = 0;
  uint bad_block = NO_BAD_BLOCK;
  uint bad_symbol = 0;
  uint zigzag = 0;

  // One flat loop whose steps are all alike, not a loop over blocks around a loop over symbols:
  // work-items that run in lockstep would each wait for the longest block.
  while (zigzag != 0 || reader.position < end) {
    const uint window = peek_bits(&reader);
    local const uint* dc_table = scan->pairs + at_place(scan->place_pairs, place) * PAIR_ENTRIES;
    local const uint* ac_table = dc_table + TABLE_ENTRIES;
    uint symbol = (zigzag == 0 ? dc_table : ac_table)[lookup_index(window)];
    uint step = skip_of(symbol) + skip_fields(0, zigzag);
    if (needs_single_step(0, skip_advance(step))) {
      symbol = resolve(symbol, window, scan->tables);
      step = skip_fields(symbol_length(symbol), zigzag + symbol_advance(symbol));
      if (ended_badly(skip_advance(step))) {
        bad_block = min(bad_block, block_count + (zigzag == 0));
        if (is_bad_symbol(symbol)) bad_symbol = HAS_BAD_SYMBOL;
      }
    }
    if (take_notes && zigzag == 0) {
      const uint dc_sum =
          add_dc(&dc_sums, at_place(scan->place_components, place), symbol_value(symbol, window));
      notes[block_count++] = make_note(reader.position - begin, symbol_length(symbol), dc_sum);
    }
    // At nearly every step, each branch of this loop is taken by some work-item, so all work-items
    // pay for all branches. More look-ups in the same window need no branch, and so are cheap.
#pragma unroll
    for (uint more = 0; more < 2; ++more) step = lengthen_step(step, window, ac_table);

    drop_bits(&reader, skip_length(step));
    zigzag = skip_advance(step);
    if (zigzag >= BLOCK_COEFFICIENTS) {
      zigzag = 0;
      place = next_place(place, scan->period);
    }
  }

  const Chunk chunk = {.sums = chunk_sums(dc_sums, block_count),
                       .begin = begin,
                       .entry = entry,
                       .exit = make_sync_state(reader.position - end, place),
                       .block_count = (ushort)block_count,
                       .bad_block = (ushort)(bad_block | bad_symbol)};
  return chunk;
}
