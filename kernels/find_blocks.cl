// GPU Huffman, step 1: one work-item a chunk guesses its entry and walks it.

INLINE uint interval_of_chunk(global const Interval* intervals, uint interval_count, uint chunk) {
  uint low = 0;
  for (uint high = interval_count; high - low > 1;) {
    const uint middle = (low + high) / 2;
    if (intervals[middle].first_chunk <= chunk) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Black bars and blank slides repeat one empty MCU, and there a wrong walk can stay wrong to the
/// end. So if such an MCU begins just past `position`, start on it.
INLINE SyncState guess_start(const ScanTables* scan, global const Picture* picture, uint position) {
  BitReader reader = open_bits(scan->words, position, false);
  const uint high = peek_bits(&reader);
  drop_bits(&reader, 16);
  drop_bits(&reader, 16);
  const ulong bits = upsample(high, peek_bits(&reader));

  const uint flat_bits = picture->flat_bits;
  uint start = 0;
  for (uint shift = picture->flat_length; shift-- > 0;) {
    if ((uint)(bits << shift >> 32) == flat_bits) start = shift;
  }
  return make_sync_state(start, 0);
}

kernel WORK_GROUP(WALK_GROUP) void find_blocks(global const uchar* restrict input, ulong pictures,
                                               global uchar* restrict index,
                                               global uchar* restrict scratch, local uint4* pairs) {
  global const Picture* picture = AT(const Picture, input, pictures) + get_group_id(1);
  const ScanTables scan = open_scan_tables(input, picture, pairs);
  if (get_group_id(0) * WALK_GROUP < picture->chunk_count) load_pairs(&scan, picture, pairs);
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint number = get_global_id(0);
  if (number < picture->chunk_count) {
    global const Interval* intervals = AT(const Interval, input, picture->intervals);
    const uint interval = interval_of_chunk(intervals, picture->interval_count, number);
    const uint depth = (number - intervals[interval].first_chunk) * picture->chunk_bits;
    const uint begin = intervals[interval].begin * 8 + depth;

    // The run-up gives the walk room to fall into step before the chunk begins.
    const uint start = begin - min(depth, picture->run_up_bits);
    const SyncState guess = depth > picture->run_up_bits ? guess_start(&scan, picture, start) : 0;
    const SyncState entry = walk(&scan, start, begin, guess, false, 0).exit;

    Chunk chunk = walk(&scan, begin, chunk_end(input, picture, interval, begin), entry, true,
                       chunk_notes(scratch, picture, number, begin));
    chunk.interval = interval;
    if (depth == 0) chunk.entry = STARTS_INTERVAL;
    AT(Chunk, index, picture->chunks)[number] = chunk;
  }
}
