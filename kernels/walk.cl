// Walking a chunk of a scan: passing over its Huffman codes to learn where its blocks begin.
//
// A scan is cut into chunks that never span a restart marker, and a chunk owns the blocks that
// begin in it. A walk that starts at the wrong bit soon falls into step with the true one
// (Weissenberger and Schmidt, "Accelerating JPEG Decompression on GPUs"), so all chunks are walked
// at once from guesses, and the few wrong ones again.

/// How a walk crosses the boundary of two chunks: the bits from there to the next block << 4 | that
/// block's place in the period of table pairs.
typedef ushort Crossing;

enum {
  STARTS_INTERVAL = 0xFFFF, ///< The entry of a chunk whose first block is known.
  NO_BAD_BLOCK = 0xFFFF,
};

typedef struct {
  /// The DC differences of each component, and in w the blocks, added up: over this chunk at first,
  /// and after number_blocks over all chunks before it.
  uint4 sums;
  uint begin; ///< In bits.
  uint interval;
  Crossing entry;
  Crossing exit;
  ushort block_count;
  ushort bad_block; ///< The first that holds a bad code, counted from one.
} Chunk;

typedef char chunk_has_the_size_that_the_host_allots[sizeof(Chunk) == CHUNK_RECORD_BYTES ? 1 : -1];

INLINE Crossing make_crossing(uint bits, uint place) {
  return (Crossing)(bits << 4 | place);
}
INLINE uint crossing_bits(Crossing crossing) {
  return crossing >> 4;
}
INLINE uint crossing_place(Crossing crossing) {
  return crossing & 15;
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
  global const uint* scan;
  global const uint* tables;
  local const uint* pairs; ///< The first level of `tables`.
  uint place_pairs;
  uint place_components;
  uint period;
} Terrain;

INLINE Terrain open_terrain(global const uchar* input, global const Picture* picture,
                            local uint4* pairs) {
  const Terrain terrain = {AT(const uint, input, picture->scan),
                           AT(const uint, input, picture->tables),
                           (local const uint*)pairs,
                           picture->place_pairs,
                           mixes_dc(picture) ? 0 : picture->place_components,
                           picture->period};
  return terrain;
}

/// The work-group fills in the terrain's first-level tables. A barrier must follow.
INLINE void load_pairs(const Terrain* terrain, global const Picture* picture, local uint4* pairs) {
  copy_to_local(pairs, terrain->tables, picture->pair_count * PAIR_ENTRIES);
}

/// Walks the blocks that begin before `end`, from `entry` past `begin`. Fills in what a walk can
/// tell of a chunk and, if `take_notes`, a note for each block.
INLINE Chunk walk(const Terrain* terrain, uint begin, uint end, Crossing entry, bool take_notes,
                  global uint* notes) {
  BitReader reader = open_bits(terrain->scan, begin + crossing_bits(entry), true);
  uint place = crossing_place(entry);
  DcSums dc_sums = pack_dc_sums((uint4)0);
  uint block_count = 0;
  uint bad_block = NO_BAD_BLOCK;
  uint zigzag = 0;

  // One flat loop whose steps are all alike, not a loop over blocks around a loop over symbols:
  // work-items that run in lockstep would each wait for the longest block.
  while (zigzag != 0 || reader.position < end) {
    const uint window = peek_bits(&reader);
    const uint table = at_place(terrain->place_pairs, place) * 2 + min(zigzag, 1U);
    uint symbol = terrain->pairs[table * TABLE_ENTRIES + lookup_index(window)];
    uint length = skip_length(symbol);
    uint advance = skip_advance(symbol);
    if (needs_single_step(zigzag, advance)) {
      symbol = resolve(symbol, window, terrain->tables);
      length = symbol_length(symbol);
      advance = symbol_advance(symbol);
      if (ended_badly(zigzag + advance)) bad_block = min(bad_block, block_count + (zigzag == 0));
    }
    if (take_notes && zigzag == 0) {
      const uint dc_sum = add_dc(&dc_sums, at_place(terrain->place_components, place),
                                 symbol_value(symbol, window));
      notes[block_count++] = make_note(reader.position - begin, symbol_length(symbol), dc_sum);
    }
    drop_bits(&reader, length);
    zigzag += advance;
    if (zigzag >= BLOCK_COEFFICIENTS) {
      zigzag = 0;
      place = next_place(place, terrain->period);
    }
  }

  const Chunk chunk = {.sums = chunk_sums(dc_sums, block_count),
                       .begin = begin,
                       .entry = entry,
                       .exit = make_crossing(reader.position - end, place),
                       .block_count = (ushort)block_count,
                       .bad_block = (ushort)bad_block};
  return chunk;
}
