// The fused IQZZ+IDCT kernel, over all blocks of a batch. A work-group takes neighbouring blocks of
// one plane, so it needs one set of tables and stores rows whole. It takes BLOCKS_AT_ONCE rounds of
// a block for each work-item.

/// A block's coefficients, and where its samples go.
typedef struct {
  BlockEntry entry;
  uint samples; ///< From the start of the plane.
} Task;

/// Finds a block by its number in the component's window (T.81 A.2.3).
INLINE Task find_task(global const Picture* picture, global const Component* component,
                      global const BlockEntry* entries, uint number) {
  const uint row = component->window_y + number / component->window_columns;
  const uint column = component->window_x + number % component->window_columns;
  const uint mcu_x = divide_by_factor(column, component->mcu_columns);
  const uint mcu_y = divide_by_factor(row, component->mcu_rows);
  const uint place = component->first_place + column +
                     (row - mcu_y * component->mcu_rows - mcu_x) * component->mcu_columns;
  const Task task = {
      entries[(mcu_y * picture->mcus_in_row + mcu_x) * picture->blocks_in_mcu + place],
      (row * component->pitch + column) * (SCALED ? component->block_size : 8)};
  return task;
}

/// Returns false if the block is out of the range in which all builds of libjpeg-turbo agree.
INLINE bool write_block(const Block* block, global uchar* samples, uint pitch, uint size) {
  if (block->energy > MAX_BLOCK_ENERGY) return false;
  const int dc = block->coefficients[0];
  if (ABLATE & 2 || block->energy == abs(dc) || size == 1)
    return idct_flat(dc, samples, pitch, size);
#if SCALED
  if (size == 4) return idct_reduced(block->coefficients, samples, pitch, 4);
  if (size == 2) return idct_reduced(block->coefficients, samples, pitch, 2);
#endif
  return idct_8x8(block->coefficients, samples, pitch);
}

/// `faults_input` is `input` again, for the one part that is written. So is `index` on the host
/// route.
kernel WORK_GROUP(IDCT_GROUP) void iqzz_idct(global const uchar* restrict input, ulong pictures,
                                             global const uchar* restrict index,
                                             global uchar* restrict scratch,
                                             global uchar* restrict faults_input) {
  local uint4 blocks[IDCT_GROUP * BLOCK_STRIDE_BYTES / 16];
  local uint4 dequantizers[DEQUANTIZERS / 4];
  local uint4 ac_table[DEVICE_HUFFMAN ? TABLE_ENTRIES / 4 : 1];
  global const Picture* picture = AT(const Picture, input, pictures) + get_group_id(1);
  global Faults* faults = AT(Faults, faults_input, picture->faults);
  global const uint* tables = AT(const uint, input, picture->tables);
  global const BlockEntry* entries = AT(const BlockEntry, index, picture->entries);

  // The work-groups are dealt out to the components in turn.
  const uint span = IDCT_GROUP * BLOCKS_AT_ONCE;
  global const Component* component = picture->components;
  uint first = get_group_id(0) * span;
  for (uint later = 1; later < MAX_COMPONENTS && first >= component->window_blocks; ++later) {
    first -= divide_up(component->window_blocks, span) * span;
    ++component;
  }
  const uint end = faults->scan ? 0 : min(first + span, component->window_blocks);

  // Each task is fetched a round early, so that nothing waits for it.
  uint number = first + get_local_id(0);
  Task next = {{0, 0}, 0};
  if (number < end) next = find_task(picture, component, entries, number);
  if (first < end) {
    copy_to_local(dequantizers, component->dequantizers, DEQUANTIZERS);
    copy_to_local(ac_table, tables + component->table_pair * PAIR_ENTRIES + TABLE_ENTRIES,
                  DEVICE_HUFFMAN ? TABLE_ENTRIES : 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint size = SCALED ? component->block_size : 8;
#pragma unroll 1
  while (number < end) {
    const Task task = next;
    number = BLOCKS_AT_ONCE > 1 ? number + IDCT_GROUP : end;
    if (number < end) next = find_task(picture, component, entries, number);

    Block block = start_block(blocks + get_local_id(0) * (BLOCK_STRIDE_BYTES / 16),
                              (local const uint*)dequantizers, task.entry.dc);
    if (ABLATE & 1) {
      block.energy += 1;
    } else if (size > 1) { // At 1/8 scale only the DC counts.
      if (DEVICE_HUFFMAN) {
        scatter_codes(&block,
                      open_bits(AT(const uint, input, picture->scan), task.entry.offset, false),
                      (local const uint*)ac_table, tables);
      } else {
        scatter_tokens(&block, AT(const ushort, input, picture->scan) + task.entry.offset);
      }
    }
    if (!write_block(&block, scratch + component->plane + task.samples, component->pitch, size)) {
      atomic_or(&faults->range, 1U);
    }
  }
}
