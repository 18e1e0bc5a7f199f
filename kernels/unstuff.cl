// GPU Huffman, step 0: takes the stuffed zeros and the restart markers out of a scan (T.81
// B.1.1.5) and lists its intervals. It runs only for scans that were uploaded as they lie in their
// packets. The host unstuffs the others, since it has to copy them anyway.
//
// One work-group takes a picture, a tile at a time. Each work-item finds which bytes of its slice
// of the tile are data, and a prefix sum tells it where they go. Anything unusual is a fault: the
// host then judges the frame.

enum {
  SLICE_WORDS = 8,
  SLICE_BYTES = 4 * SLICE_WORDS,
  TILE_BYTES = SLICE_BYTES * PICTURE_GROUP,
  QUAD_BYTES = 16, ///< The output is stored in aligned groups of four words.
  MARKER_PREFIX = 0xFF,
  MARKER_RST0 = 0xD0,
  MARKER_EOI = 0xD9,
};

/// A scan as it was uploaded: bytes `begin` to `end` from an address that is a multiple of a slice.
typedef struct {
  global const uchar* bytes;
  uint begin;
  uint end;
} StuffedScan;

/// Bit n of each mask stands for byte n of the slice.
typedef struct {
  uint8 words;   ///< Byte-swapped, so that together they are one string of bits.
  uint data;     ///< The bytes that stay.
  uint restarts; ///< Where restart markers begin.
  uint stop;     ///< The code of the marker that ends the scan in this slice, or zero.
} Slice;

INLINE uint bits_below(uint count) {
  return (uint)(((ulong)1 << min(count, 32U)) - 1);
}

INLINE uint lowest_bit(uint mask) {
  return 31 - clz(mask & -mask);
}

/// A packet that just ends has an EOI implied.
INLINE uint stuffed_byte(const StuffedScan* scan, uint at) {
  return at < scan->end ? scan->bytes[at] : MARKER_EOI;
}

/// The mask of the bytes that are FF.
INLINE uint find_prefixes(uint8 words) {
  // The addition carries into a byte's top bit only from 7F. The product gathers those four bits.
  const uint8 top_bits = ((words & 0x7F7F7F7FU) + 0x01010101U) & words & 0x80808080U;
  return or_lanes(as_int8(top_bits * 0x00204081U >> 28 << (uint8)(0, 4, 8, 12, 16, 20, 24, 28)));
}

INLINE Slice read_slice(const StuffedScan* scan, uint at) {
  Slice slice = {(uint8)0, 0, 0, scan->end - at < SLICE_BYTES ? MARKER_EOI : 0};
  if (at >= scan->end) return slice;
  const uint8 words = *AT(const uint8, scan->bytes, at);
  slice.words = bitselect(rotate(words, (uint8)24), rotate(words, (uint8)8), (uint8)0x00FF00FFU);
  slice.data = bits_below(scan->end - at) & ~bits_below(sub_sat(scan->begin, at));

  uint prefixes = find_prefixes(words) & slice.data;
  if (at > scan->begin && scan->bytes[at - 1] == MARKER_PREFIX) slice.data &= prefixes | ~1U;
  for (; prefixes != 0; prefixes &= prefixes - 1) {
    const uint place = lowest_bit(prefixes);
    const uint code = stuffed_byte(scan, at + place + 1);
    const uint bit = 1U << place;
    if (code == 0) {
      slice.data &= ~(2 * bit);
    } else if (code / 8 == MARKER_RST0 / 8) {
      slice.data &= ~(3 * bit);
      slice.restarts |= bit;
    } else if (code == MARKER_PREFIX && stuffed_byte(scan, at + place + 2) != 0) {
      slice.data &= ~bit; // Fill ahead of a marker.
    } else {
      slice.data &= bit - 1;
      slice.stop = code;
      break;
    }
  }
  return slice;
}

/// The slice's words with its data at the front.
INLINE uint8 close_gaps(const Slice* slice) {
  uint8 words = slice->words;
  const int8 word_ends = (int8)(1, 2, 3, 4, 5, 6, 7, 8) * 32;
  for (uint gaps = ~slice->data & bits_below(32 - clz(slice->data)); gaps != 0;) {
    const uint last = 31 - clz(gaps);
    gaps ^= 1U << last;
    const int8 moved_bits = word_ends - (int)last * 8;
    const uint8 kept =
        select((uint8)UINT_MAX << as_uint8(max(moved_bits, (int8)0)), (uint8)0, moved_bits >= 32);
    const uint8 moved = words << 8 | (uint8)(words.s1234, words.s567, 0) >> 24;
    words = bitselect(moved, words, kept);
  }
  return words;
}

INLINE void store_leading_bytes(local uchar* tile, uint at, uint word, uint count) {
#pragma unroll
  for (uint byte = 0; byte < 3; ++byte) {
    if (byte < count) tile[(at + byte) ^ SWAPPED] = (uchar)(word >> (24 - 8 * byte));
  }
}

/// Puts the slice's data in the tile from byte `at` on. Its first and last word are shared with the
/// neighbouring slices, so those are written by bytes.
INLINE void store_slice(local uchar* tile, uint at, const Slice* slice) {
  uint words[SLICE_WORDS + 1] = {0};
  vstore8(close_gaps(slice), 0, words);
  const uint count = popcount(slice->data);
  const uint head = min(-at % 4, count);
  store_leading_bytes(tile, at, words[0], head);

  const uint whole_words = (count - head) / 4;
  uint tail = 0;
#pragma unroll
  for (uint number = 0; number < SLICE_WORDS; ++number) {
    const uint word = funnel_shift(words[number], words[number + 1], 8 * head);
    if (number < whole_words) ((local uint*)(tile + at + head))[number] = word;
    if (number == whole_words) tail = word;
  }
  store_leading_bytes(tile, at + head + 4 * whole_words, tail, (count - head) % 4);
}

/// Ends an interval, and begins the next, at each restart marker of the slice at `at`. The slices
/// before it have `before.x` bytes of data and `before.y` markers. Returns false for a marker that
/// is out of turn.
INLINE bool note_restarts(const StuffedScan* scan, uint at, const Slice* slice, uint2 before,
                          global Interval* intervals, uint interval_count) {
  uint number = before.y;
  for (uint rest = slice->restarts; rest != 0 && number < interval_count; rest &= rest - 1) {
    const uint place = lowest_bit(rest);
    const uint position = before.x + popcount(slice->data & bits_below(place));
    intervals[number].end = position;
    if (++number == interval_count) break; // Some encoders end the last interval with one too.
    intervals[number].begin = position;
    if (scan->bytes[at + place + 1] != MARKER_RST0 + (number - 1) % 8) return false;
  }
  return true;
}

/// Where the scan has ended.
typedef struct {
  uint bytes;
  uint restarts;
  uint marker; ///< Zero until it has.
} ScanEnd;

/// The work-group unstuffs the whole scan, and fills in `end`.
INLINE void copy_tiles(const StuffedScan* scan, global uchar* input, global const Picture* picture,
                       local uint4* tile, local uint4* totals, local ScanEnd* end) {
  const uint item = get_local_id(0);
  uint2 done = 0; // The bytes of data and the restart markers in the tiles so far.
  uint4 unfinished_quad = 0;
  uint at = item * SLICE_BYTES;
  bool has_ended;
  do {
    const Slice slice = read_slice(scan, at);
    const uint4 own = (uint4)(popcount(slice.data), popcount(slice.restarts), slice.stop, 0);
    if (item == 0) tile[0] = unfinished_quad;
    const uint4 before = sum_before(own, totals) + (uint4)(done, 0, 0);
    const uint4 in_tile = totals[PICTURE_GROUP - 1];

    const uint first_quad = done.x / QUAD_BYTES;
    if (before.z == 0) {
      store_slice((local uchar*)tile, before.x - first_quad * QUAD_BYTES, &slice);
      if (!note_restarts(scan, at, &slice, before.xy, AT(Interval, input, picture->intervals),
                         picture->interval_count)) {
        atomic_or(&AT(Faults, input, picture->faults)->scan, 1U);
      }
      if (slice.stop != 0) *end = (ScanEnd){before.x + own.x, before.y + own.y, slice.stop};
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    has_ended = in_tile.z != 0;
    done += in_tile.xy;
    const uint quads = has_ended ? divide_up(end->bytes, QUAD_BYTES) : done.x / QUAD_BYTES;
    for (uint quad = first_quad + item; quad < quads; quad += PICTURE_GROUP) {
      AT(uint4, input, picture->scan)[quad] = tile[quad - first_quad];
    }
    if (item == 0) unfinished_quad = tile[quads - first_quad];
    at += TILE_BYTES;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  } while (!has_ended);
}

/// Numbers the chunks of the intervals. Returns how many there are, and in y the empty intervals.
INLINE uint2 number_chunks(global Interval* intervals, uint count, uint chunk_bits,
                           local uint4* totals) {
  const Share share = own_share(count);
  uint4 own = 0;
  for (uint number = share.first; number < share.end; ++number) {
    const uint bytes = intervals[number].end - intervals[number].begin;
    intervals[number].padding = intervals[number].end;
    intervals[number].first_chunk = own.x;
    own += (uint4)(divide_up(bytes * 8, chunk_bits), bytes == 0, 0, 0);
  }
  const uint before = sum_before(own, totals).x;
  for (uint number = share.first; number < share.end; ++number) {
    intervals[number].first_chunk += before;
  }
  return totals[PICTURE_GROUP - 1].xy;
}

kernel WORK_GROUP(PICTURE_GROUP) void unstuff(global uchar* input, ulong pictures,
                                              global uchar* restrict index,
                                              global const uchar* restrict scratch) {
  local uint4 tile[TILE_BYTES / QUAD_BYTES + 2];
  local uint4 totals[PICTURE_GROUP];
  local ScanEnd end;
  global Picture* picture = AT(Picture, input, pictures) + get_group_id(1);
  if (picture->stuffed_bytes != 0) {
    const uint lead = picture->stuffed_scan % SLICE_BYTES;
    const StuffedScan scan = {scratch + picture->stuffed_scan - lead, lead,
                              lead + picture->stuffed_bytes};
    copy_tiles(&scan, input, picture, tile, totals, &end);
    for (uint at = get_local_id(0); at < SCAN_PADDING; at += PICTURE_GROUP) {
      input[picture->scan + ((end.bytes + at) ^ SWAPPED)] = 0;
    }

    global Interval* intervals = AT(Interval, input, picture->intervals);
    global Faults* faults = AT(Faults, input, picture->faults);
    const uint wanted = picture->interval_count;
    const uint found = min(end.restarts + 1, wanted);
    const bool has_wrong_restart = faults->scan != 0;
    if (get_local_id(0) == 0) {
      intervals[0].begin = 0;
      if (end.restarts < wanted) intervals[found - 1].end = end.bytes;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    const uint2 chunks =
        number_chunks(intervals, has_wrong_restart ? 0 : found, picture->chunk_bits, totals);
    barrier(CLK_GLOBAL_MEM_FENCE);

    if (get_local_id(0) == 0) {
      const bool is_sound = !has_wrong_restart && chunks.y == 0 && end.marker != MARKER_PREFIX &&
                            intervals[found - 1].end == end.bytes &&
                            (found == wanted || end.marker == MARKER_EOI);
      faults->scan = !is_sound;
      picture->interval_count = found;
      picture->chunk_count = is_sound ? chunks.x : 0;
      picture->may_end_early = 1;
    }
  }
}
