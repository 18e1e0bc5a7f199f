// The IQZZ+IDCT kernel, over all blocks of a batch, to planes. A work-group takes neighbouring
// blocks of one plane, so it needs one set of tables and stores rows whole.

/// Each work-item takes `rounds` blocks in turn.
/// `faults_input` is `input` again, for the one part that is written; so is `index` on the CPU
/// Huffman route.
kernel WORK_GROUP(IDCT_GROUP) void iqzz_idct(global const uchar* restrict input, ulong pictures,
                                             global const uchar* restrict index,
                                             global uchar* restrict scratch,
                                             global uchar* restrict faults_input, uint rounds) {
  local uint4 rooms[IDCT_GROUP][BLOCK_STRIDE_BYTES / 16];
  local LocalTables tables;
  global const Picture* picture = AT(const Picture, input, pictures) + get_group_id(1);
  global Faults* faults = AT(Faults, faults_input, picture->faults);

  // The work-groups are dealt out to the components in turn.
  const uint span = IDCT_GROUP * rounds;
  global const Component* component = picture->components + picture->first_component;
  uint first = get_group_id(0) * span;
  for (; component < picture->components + MAX_COMPONENTS - 1 && first >= component->window_blocks;
       ++component) {
    first -= divide_up(component->window_blocks, span) * span;
  }
  const uint end = faults->scan ? 0 : min(first + span, component->window_blocks);
  const Blocks blocks = open_blocks(input, index, picture, component, faults, &tables);

  // Each block's entry is fetched a round early, so that nothing waits for it.
  uint number = first + get_local_id(0);
  uint2 position = 0;
  BlockEntry next = {0, 0};
  if (number < end) next = find_block(&blocks, position = block_position(component, number));
  if (first < end) load_tables(&blocks);
  fetch_codes_early(&blocks, next);
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint size = SCALED ? component->block_size : 8;
  while (number < end) {
    const BlockEntry entry = next;
    const uint offset = (position.y * component->pitch + position.x) * size;
    number += IDCT_GROUP;
    if (number < end) next = find_block(&blocks, position = block_position(component, number));

    const Samples samples = decode_block(&blocks, entry, next, size, rooms[get_local_id(0)]);
    store_samples(&samples, scratch + component->plane + offset, component->pitch, size);
    if (!samples.exact) atomic_or(&faults->range, 1U);
  }
}
