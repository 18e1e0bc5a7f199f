// Device Huffman, step 4: one work-item a chunk turns its notes into entries of the block index,
// and checks that each restart interval holds the blocks that it should.

/// Whether an interval whose last block ends at bit `end` is damaged.
INLINE bool ends_badly(global const uchar* scan, global const Interval* interval, uint end) {
  return end > interval->end * 8 ||
         too_many_spare_bytes(scan, divide_up(end, 8), interval->padding);
}

kernel WORK_GROUP(GATHER_GROUP) void gather(global uchar* input, ulong pictures,
                                            global uchar* restrict index,
                                            global uchar* restrict scratch) {
  global const Picture* picture = AT(const Picture, input, pictures) + get_group_id(1);
  const uint number = get_global_id(0);
  if (number >= picture->chunk_count) return;

  global const Chunk* chunks = AT(const Chunk, index, picture->chunks);
  const Chunk chunk = chunks[number];
  global const Interval* interval = AT(const Interval, input, picture->intervals) + chunk.interval;
  global const uint* notes = chunk_notes(scratch, picture, number, chunk.begin);
  uint4 sums = sums_in_interval(input, picture, chunks, number);

  // What the walk took for blocks in an interval's padding and spare bytes is dropped by count.
  const uint interval_start = chunk.interval * picture->blocks_in_interval;
  const uint wanted = min(picture->blocks_in_interval, picture->block_count - interval_start);
  if (sums.w >= wanted) return;
  const uint missing = wanted - sums.w;
  const uint count = min(missing, (uint)chunk.block_count);

  const uint end = chunk_end(input, picture, chunk.interval, chunk.begin);
  bool damaged = chunk.bad_block <= count;
  if (count == missing) {
    const uint last_block_end = count < chunk.block_count ? chunk.begin + note_offset(notes[count])
                                                          : end + crossing_bits(chunk.exit);
    damaged |= ends_badly(input + picture->scan, interval, last_block_end);
  } else {
    damaged |= end == interval->end * 8;
  }
  if (damaged) atomic_or(&AT(Faults, input, picture->faults)->scan, 1U);

  global uint2* entries = AT(uint2, index, picture->entries) + interval_start + sums.w;
  const uint place_components = picture->place_components;
  const uint blocks_in_mcu = picture->blocks_in_mcu;
  uint place = sums.w % blocks_in_mcu;
  for (uint block = 0; block < count; ++block) {
    const uint note = notes[block];
    const uint component = at_place(place_components, place);
    sums = add_to_component(sums, component, note_dc_difference(note));
    entries[block] =
        (uint2)(chunk.begin + note_offset(note) + note_dc_length(note), component == 0   ? sums.x
                                                                        : component == 1 ? sums.y
                                                                                         : sums.z);
    place = next_place(place, blocks_in_mcu);
  }
}
