// GPU Huffman, step 3: prefix sums over a picture's chunks give each one the number of its first
// block and its DC predictions. One work-group a picture, as in the repair.

/// Replaces each chunk's sums by those of all chunks before it.
INLINE void accumulate(global Chunk* chunks, Share share, local uint4* totals) {
  uint4 own = 0;
#pragma unroll 4
  for (uint number = share.first; number < share.end; ++number) own += chunks[number].sums;

  uint4 before = sum_before(own, totals);
#pragma unroll 4
  for (uint number = share.first; number < share.end; ++number) {
    const uint4 sums = chunks[number].sums;
    chunks[number].sums = before;
    before += sums;
  }
}

/// The sums of the chunks before chunk `number` in its restart interval (T.81 E.2.4).
INLINE uint4 sums_in_interval(global const uchar* input, global const Picture* picture,
                              global const Chunk* chunks, uint number) {
  global const Interval* intervals = AT(const Interval, input, picture->intervals);
  return chunks[number].sums - chunks[intervals[chunks[number].interval].first_chunk].sums;
}

kernel WORK_GROUP(PICTURE_GROUP) void number_blocks(global const uchar* restrict input,
                                                    ulong pictures, global uchar* restrict index,
                                                    global uchar* restrict scratch) {
  local uint4 totals[PICTURE_GROUP];
  global const Picture* picture = AT(const Picture, input, pictures) + get_group_id(1);
  accumulate(AT(Chunk, index, picture->chunks), own_share(picture->chunk_count), totals);
}

/// Runs after number_blocks if a picture of the batch mixes_dc(). Each block's number now tells its
/// component, so the notes and the sums are made again.
kernel WORK_GROUP(PICTURE_GROUP) void sort_dc(global const uchar* restrict input, ulong pictures,
                                              global uchar* restrict index,
                                              global uchar* restrict scratch) {
  local uint4 totals[PICTURE_GROUP];
  global const Picture* picture = AT(const Picture, input, pictures) + get_group_id(1);
  global Chunk* chunks = AT(Chunk, index, picture->chunks);
  Share share = own_share(picture->chunk_count);
  if (!mixes_dc(picture)) share.end = share.first;

  uint block =
      share.first < share.end ? sums_in_interval(input, picture, chunks, share.first).w : 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (uint number = share.first; number < share.end; ++number) {
    const Chunk chunk = chunks[number];
    global uint* notes = chunk_notes(scratch, picture, number, chunk.begin);
    if (chunk.entry == STARTS_INTERVAL) block = 0;

    DcSums dc_sums = pack_dc_sums((uint4)0);
    uint place = block % picture->blocks_in_mcu;
    uint mixed_sum = 0;
    for (uint at = 0; at < chunk.block_count; ++at) {
      const uint note = notes[at];
      const uint dc_sum =
          add_dc(&dc_sums, at_place(picture->place_components, place), note_dc(note, -mixed_sum));
      mixed_sum = note_dc(note, 0);
      notes[at] = make_note(note_offset(note), note_dc_length(note), dc_sum);
      place = next_place(place, picture->blocks_in_mcu);
    }
    chunks[number].sums = chunk_sums(dc_sums, chunk.block_count);
    block += chunk.block_count;
  }
  accumulate(chunks, share, totals);
}
