// IQZZ and IDCT fused: from a block's place in its plane to its samples, with no global memory in
// between. The two routes differ only in where the coefficients come from.

/// The local memory that a work-group needs for the tables of one component.
typedef struct {
  uint4 dequantizers[BLOCK_COEFFICIENTS / 4];
  uint4 ac_table[DEVICE_HUFFMAN ? TABLE_ENTRIES / 4 : 1];
} LocalTables;

/// The blocks of one component.
typedef struct {
  global const uchar* input;
  global const Picture* picture;
  global const Component* component;
  global const BlockEntry* entries;
  uint entry_count;
  local LocalTables* tables;
} Blocks;

INLINE Blocks open_blocks(global const uchar* input, global const uchar* index,
                          global const Picture* picture, global const Component* component,
                          global const Faults* faults, local LocalTables* tables) {
  const Blocks blocks = {input,
                         picture,
                         component,
                         AT(const BlockEntry, index, picture->entries),
                         picture->block_count - faults->lost_blocks,
                         tables};
  return blocks;
}

/// The work-group fills in the tables. A barrier must follow.
INLINE void load_tables(const Blocks* blocks) {
  copy_to_local(blocks->tables->dequantizers, blocks->component->dequantizers, BLOCK_COEFFICIENTS);
  if (!DEVICE_HUFFMAN) return;
  global const uint* pair = AT(const uint, blocks->input, blocks->picture->tables) +
                            blocks->component->table_pair * PAIR_ENTRIES;
  copy_to_local(blocks->tables->ac_table, pair + TABLE_ENTRIES, TABLE_ENTRIES);
}

/// The column and row in its plane of a block of the component's window.
INLINE uint2 block_position(global const Component* component, uint number) {
  return (uint2)(component->window_x + number % component->window_columns,
                 component->window_y + number / component->window_columns);
}

/// T.81 A.2.3. A window may end a column past the plane, which then repeats the last.
INLINE BlockEntry find_block(const Blocks* blocks, uint2 position) {
  global const Picture* picture = blocks->picture;
  global const Component* component = blocks->component;
  const uint mcu_x = divide_by_factor(position.x, component->mcu_columns);
  const uint mcu_y = divide_by_factor(position.y, component->mcu_rows);
  const uint place = component->first_place + position.x +
                     (position.y - mcu_y * component->mcu_rows - mcu_x) * component->mcu_columns;
  const uint mcu = mcu_y * picture->mcus_in_row + min(mcu_x, picture->mcus_in_row - 1);
  const uint number = mcu * picture->blocks_in_mcu + place;
  BlockEntry entry = {0, 0};
  if (number < blocks->entry_count) entry = blocks->entries[number];
  return entry;
}

INLINE void fetch_codes_early(const Blocks* blocks, BlockEntry entry) {
  global const uchar* codes = blocks->input + blocks->picture->scan +
                              (DEVICE_HUFFMAN ? entry.offset / 8 : entry.offset * 2);
  fetch_early(codes);
  fetch_early(codes + 32);
}

INLINE Samples transform_block(const Block* block, uint size) {
  const int dc = block->coefficients[0];
  if (block->energy == abs(dc) || block->energy > MAX_BLOCK_ENERGY) {
    Samples flat = idct_flat(dc);
    flat.exact &= block->energy <= MAX_BLOCK_ENERGY;
    return flat;
  }
#if SCALED
  if (size == 4) return idct_reduced(block->coefficients, 4);
  if (size == 2) return idct_reduced(block->coefficients, 2);
#endif
  // This short cut applies to most chroma blocks. It applies to too few luma blocks to be worth its
  // code there.
  if (!LUMA_ONLY && all_can_take(block->fills_corner_only))
    return idct_8x8(block->coefficients, true);
  return idct_8x8(block->coefficients, false);
}

/// `room` is BLOCK_STRIDE_BYTES of the work-item's own. The codes of the block at `next` are
/// fetched while this one is transformed.
INLINE Samples decode_block(const Blocks* blocks, BlockEntry entry, BlockEntry next, uint size,
                            local uint4* room) {
  global const uchar* scan = blocks->input + blocks->picture->scan;
  Block block = start_block(room, (local const uint*)blocks->tables->dequantizers, entry.dc);
  if (size > 1 && entry.offset != 0) { // At 1/8 scale only the DC counts.
    if (DEVICE_HUFFMAN) {
      scatter_codes(&block, open_bits((global const uint*)scan, entry.offset, false),
                    (local const uint*)blocks->tables->ac_table,
                    AT(const uint, blocks->input, blocks->picture->tables),
                    blocks->component->long_ac_codes);
    } else {
      scatter_tokens(&block, (global const ushort*)scan + entry.offset);
    }
  }

  fetch_codes_early(blocks, next);
  const Samples samples = transform_block(&block, size);
  if (samples.exact || size != 8 || !blocks->component->overflows_as_x86) return samples;
  return idct_as_x86_simd(block.coefficients);
}
