// The fused IQZZ+IDCT kernel: one work-item a block, over all blocks of a batch. A work-group takes
// neighbouring blocks of one plane, so it needs one set of tables and stores rows whole.

/// The number in the scan of the block at `column` and `row` of its plane (T.81 A.2.3).
INLINE uint number_in_scan(global const Picture* picture, global const Component* component,
                           uint column, uint row) {
  const uint mcu_x = divide_by_factor(column, component->mcu_columns);
  const uint mcu_y = divide_by_factor(row, component->mcu_rows);
  const uint place = component->first_place +
                     (row - mcu_y * component->mcu_rows - mcu_x) * component->mcu_columns + column;
  return (mcu_y * picture->mcus_in_row + mcu_x) * picture->blocks_in_mcu + place;
}

/// Returns false if the block is out of the range in which all builds of libjpeg-turbo agree.
INLINE bool write_block(const Block* block, global uchar* samples, uint pitch, uint size) {
  if (block->energy > MAX_BLOCK_ENERGY) return false;
  const int dc = block->coefficients[0];
  if (block->energy == abs(dc) || size == 1) return idct_flat(dc, samples, pitch, size);
#if SCALED
  if (size == 4) return idct_reduced(block->coefficients, samples, pitch, 4);
  if (size == 2) return idct_reduced(block->coefficients, samples, pitch, 2);
#endif
  return idct_8x8(block->coefficients, samples, pitch);
}

/// `index` is `input` on the host route.
kernel WORK_GROUP(IDCT_GROUP) void iqzz_idct(global uchar* input, ulong pictures,
                                             global const uchar* index,
                                             global uchar* restrict scratch) {
  local uint4 blocks[IDCT_GROUP * BLOCK_STRIDE_BYTES / 16];
  local uint4 dequantizers[DEQUANTIZERS / 4];
  local uint4 ac_table[DEVICE_HUFFMAN ? AC_ENTRIES / 4 : 1];
  global const Picture* picture = AT(const Picture, input, pictures) + get_group_id(1);
  global Faults* faults = AT(Faults, input, picture->faults);
  global const Component* component = picture->components;

  // The work-groups are dealt out to the components in turn.
  uint first = get_group_id(0) * IDCT_GROUP;
  for (uint later = 1; later < MAX_COMPONENTS && first >= component->window_blocks; ++later) {
    first -= divide_up(component->window_blocks, IDCT_GROUP) * IDCT_GROUP;
    ++component;
  }
  const uint block_count = faults->scan ? 0 : component->window_blocks;

  global const uint* tables = AT(const uint, input, picture->tables);
  if (first < block_count) {
    copy_to_local(dequantizers, component->dequantizers, DEQUANTIZERS);
    copy_to_local(ac_table, tables + component->table_pair * PAIR_ENTRIES + DC_ENTRIES,
                  DEVICE_HUFFMAN ? AC_ENTRIES : 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint in_window = first + get_local_id(0);
  if (in_window < block_count) {
    const uint row = component->window_y + in_window / component->window_columns;
    const uint column = component->window_x + in_window % component->window_columns;
    const BlockEntry entry = AT(const BlockEntry, index,
                                picture->entries)[number_in_scan(picture, component, column, row)];

    Block block = start_block(blocks + get_local_id(0) * (BLOCK_STRIDE_BYTES / 16),
                              (local const uint*)dequantizers, entry.dc);
    const uint size = SCALED ? component->block_size : 8;
    if (size > 1) { // At 1/8 scale only the DC counts.
      if (DEVICE_HUFFMAN) {
        scatter_codes(&block, open_bits(AT(const uint, input, picture->scan), entry.offset, false),
                      (local const uint*)ac_table, tables);
      } else {
        scatter_tokens(&block, AT(const ushort, input, picture->scan) + entry.offset);
      }
    }

    global uchar* samples =
        scratch + component->plane + ((ulong)row * component->pitch + column) * size;
    if (!write_block(&block, samples, component->pitch, size)) atomic_or(&faults->range, 1U);
  }
}
