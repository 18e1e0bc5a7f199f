// GPU Huffman, step 2: a chunk whose entry is not its predecessor's exit is walked again.
//
// One work-group takes a picture, and each work-item a share of its chunks. In each round a
// work-item repairs its share from the exit that the share before it had. Round n leaves the first
// n shares right, so the rounds end; a photograph needs two or three.

/// A picture that needs more walks than this one after another goes to libjpeg-turbo, which is then
/// faster. It keeps a launch far from any watchdog, and no scan below 4 MB can reach it.
enum { MAX_SERIAL_BITS = 1 << 26 };

/// Makes each chunk of the share follow from the one before. Returns whether its last exit changed.
INLINE bool repair_share(const ScanTables* scan, global const uchar* input,
                         global const Picture* picture, global Chunk* chunks, global uchar* scratch,
                         Share share, SyncState entry) {
  const SyncState old_exit = chunks[share.end - 1].exit;
  for (uint number = share.first;; ++number) {
    // Find the next wrong chunk in a loop of its own, and only then walk it, so that work-items in
    // lockstep walk at the same time.
    while (number < share.end &&
           (chunks[number].entry == entry || chunks[number].entry == STARTS_INTERVAL)) {
      entry = chunks[number++].exit;
    }
    if (number == share.end) return entry != old_exit;

    const uint begin = chunks[number].begin;
    const uint interval = chunks[number].interval;
    Chunk chunk = walk(scan, begin, chunk_end(input, picture, interval, begin), entry, true,
                       chunk_notes(scratch, picture, number, begin));
    chunk.interval = interval;
    chunks[number] = chunk;
    entry = chunk.exit;
  }
}

kernel WORK_GROUP(PICTURE_GROUP) void repair(global uchar* input, ulong pictures,
                                             global uchar* restrict index,
                                             global uchar* restrict scratch, local uint4* pairs) {
  local uint rounds_needed;
  global const Picture* picture = AT(const Picture, input, pictures) + get_group_id(1);
  global Chunk* chunks = AT(Chunk, index, picture->chunks);
  const ScanTables scan = open_scan_tables(input, picture, pairs);
  load_pairs(&scan, picture, pairs);
  const Share share = own_share(picture->chunk_count);
  const uint max_rounds =
      MAX_SERIAL_BITS / picture->chunk_bits / max(share_length(picture->chunk_count), 1U);
  if (get_local_id(0) == 0) rounds_needed = 1;

  uint repaired_from = UINT_MAX;
  uint round = 0;
  bool settled;
  do {
    const SyncState entry = share.first > 0 ? chunks[share.first - 1].exit : 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    ++round;
    if (share.first < share.end && entry != repaired_from) {
      repaired_from = entry;
      if (repair_share(&scan, input, picture, chunks, scratch, share, entry)) {
        atomic_max(&rounds_needed, round + 1);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    settled = rounds_needed == round;
  } while (!settled && round < max_rounds);

  if (!settled && get_local_id(0) == 0) AT(Faults, input, picture->faults)->scan = 1;
}
