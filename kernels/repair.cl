// Device Huffman, step 2: a chunk whose entry is not its predecessor's exit is walked again.
//
// One work-group takes a picture, and each work-item a run of its chunks. In each round a work-item
// mends its run from the exit that the run before it had. Round n leaves the first n runs right, so
// the rounds end; a photograph needs two or three.

/// A picture that needs more walks than this one after another goes to libjpeg-turbo, which is then
/// faster. It keeps a launch far from any watchdog, and no scan below 4 MB can reach it.
enum { MAX_SERIAL_BITS = 1 << 26 };

/// The chunks of a picture that one work-item of a picture-wide work-group owns.
typedef struct {
  uint first;
  uint end;
} Run;

INLINE uint run_length(global const Picture* picture) {
  return divide_up(picture->chunk_count, PICTURE_GROUP);
}

INLINE Run own_run(global const Picture* picture) {
  const uint first = min((uint)get_local_id(0) * run_length(picture), picture->chunk_count);
  const Run run = {first, min(first + run_length(picture), picture->chunk_count)};
  return run;
}

/// Makes each chunk of the run follow from the one before. Returns whether the run's exit changed.
INLINE bool mend_run(const Terrain* terrain, global const uchar* input,
                     global const Picture* picture, global Chunk* chunks, global uchar* scratch,
                     Run run, Crossing entry) {
  const Crossing old_exit = chunks[run.end - 1].exit;
  for (uint number = run.first;; ++number) {
    // Seek first and walk after, so that work-items in lockstep walk at the same time.
    while (number < run.end &&
           (chunks[number].entry == entry || chunks[number].entry == STARTS_INTERVAL)) {
      entry = chunks[number++].exit;
    }
    if (number == run.end) return entry != old_exit;

    const uint begin = chunks[number].begin;
    const uint interval = chunks[number].interval;
    Chunk chunk = walk(terrain, begin, chunk_end(input, picture, interval, begin), entry, true,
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
  const Terrain terrain = open_terrain(input, picture, pairs);
  load_pairs(&terrain, picture, pairs);
  const Run run = own_run(picture);
  const uint max_rounds = MAX_SERIAL_BITS / picture->chunk_bits / max(run_length(picture), 1U);
  if (get_local_id(0) == 0) rounds_needed = 1;

  uint mended_from = UINT_MAX;
  uint round = 0;
  bool settled;
  do {
    const Crossing entry = run.first > 0 ? chunks[run.first - 1].exit : 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    ++round;
    if (run.first < run.end && entry != mended_from) {
      mended_from = entry;
      if (mend_run(&terrain, input, picture, chunks, scratch, run, entry)) {
        atomic_max(&rounds_needed, round + 1);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    settled = rounds_needed == round;
  } while (!settled && round < max_rounds);

  if (!settled && get_local_id(0) == 0) AT(Faults, input, picture->faults)->scan = 1;
}
