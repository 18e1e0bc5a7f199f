// Reads a strip of 16 pixels from a component's plane, upsampled as libjpeg-turbo does by default.

/// A component's plane, in private memory.
typedef struct {
  global const uchar* samples;
  uint pitch;
  uint last_x; ///< Edges repeat at the component's true size, not at its last block's.
  uint last_y;
  uint expand_x;
  uint expand_y;
  bool smooth;
} Source;

// Unless CHROMA_X is zero, the kernel is compiled for YCbCr with whole luma, and with both chroma
// planes subsampled by CHROMA_X and CHROMA_Y and smoothed. With no branch between its loads, it is
// twice as fast.
INLINE bool has_color(global const Picture* picture) {
  return CHROMA_X != 0 || picture->component_count > 1;
}

INLINE bool is_rgb_coded(global const Picture* picture) {
  return CHROMA_X == 0 && picture->rgb_coded;
}

INLINE Source open_source(global const uchar* scratch, global const Picture* picture, uint index) {
  global const Component* component = picture->components + index;
  Source source = {scratch + component->plane, component->pitch,    component->width - 1,
                   component->height - 1,      component->expand_x, component->expand_y,
                   component->smooth != 0};
  if (CHROMA_X != 0) {
    source.expand_x = index == 0 ? 1 : CHROMA_X;
    source.expand_y = index == 0 ? 1 : CHROMA_Y;
    source.smooth = source.expand_x * source.expand_y > 1;
  }
  return source;
}

// A CPU widens bytes in one instruction. GPUs do best loading words and moving bytes by shifts:
// with byte vectors the colour kernel takes four times as long on NVIDIA's.
INLINE int8 load_8(global const uchar* samples) {
#if CPU_DEVICE
  return convert_int8(vload8(0, samples));
#else
  const uint2 words = *(global const uint2*)samples;
  return as_int8(words.s00001111 >> (uint8)(0, 8, 16, 24, 0, 8, 16, 24) & 255);
#endif
}

INLINE int16 widen_16(uint4 words) {
#if CPU_DEVICE
  return convert_int16(as_uchar16(words));
#else
  const uint4 shifts = (uint4)(0, 8, 16, 24);
  return as_int16(words.s0000111122223333 >> (uint16)(shifts, shifts, shifts, shifts) & 255);
#endif
}

INLINE int16 load_16(global const uchar* samples) {
  return widen_16(*(global const uint4*)samples);
}

INLINE int16 interleave(int8 even, int8 odd) {
  return ((int16)(even, odd)).s08192a3b4c5d6e7f;
}

INLINE int16 lane_numbers(void) {
  return (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

INLINE global const uchar* source_row(const Source* source, uint row) {
  return source->samples + (ulong)row * source->pitch;
}

/// Pixels `x` to `x` + 15 of row `y`, each with the sample that covers it. `x` is a multiple of 16.
INLINE int16 replicated_strip(const Source* source, uint x, uint y) {
  global const uchar* row = source_row(source, divide_by_factor(y, source->expand_y));
  if (source->expand_x == 1) return load_16(row + x);
  if (source->expand_x == 2) return load_8(row + x / 2).s0011223344556677;

  int lanes[STRIP_PIXELS];
#pragma unroll
  for (uint lane = 0; lane < STRIP_PIXELS; ++lane) {
    lanes[lane] = row[divide_by_factor(x + lane, source->expand_x)];
  }
  return vload16(0, lanes);
}

/// Adds to the sums of 16 pixels what a row gives them: `weight` times their nearest sample and
/// their next nearest, 3 to 1. The first two pixels lie on sample `first`.
INLINE int16 add_row(int16 sums, global const uchar* row, uint first, uint last, int weight) {
  if (CPU_DEVICE && first > 0 && first + 8 <= last) { // It loads from any address.
    const int8 nearest = 3 * load_8(row + first);
    return sums + weight * interleave(nearest + load_8(row + first - 1),
                                      nearest + load_8(row + first + 1));
  }

  uint2 words = *(global const uint2*)(row + first);
  if (first + 7 > last) { // The last sample is repeated once.
    const ulong past_last = (ulong)UCHAR_MAX << 8 * (last - first + 1);
    words = as_uint2(bitselect(as_ulong(words), as_ulong(words) << 8, past_last));
  }
  // Each pixel finds both of its samples in one of these words.
  const uint straddling = words.x >> 24 | words.y << 8;
  const uint by_left = weight * PACK_BYTES(1, 3, 0, 0);
  const uint by_right = weight * PACK_BYTES(3, 1, 0, 0);
  int pixels[STRIP_PIXELS];
  vstore16(sums, 0, pixels);
#pragma unroll
  for (uint left = 0; left < 7; ++left) {
    const uint word = left < 3 ? words.x : left == 3 ? straddling : words.y;
    const uint shift = left == 3 ? 0 : left % 4 * 8;
    pixels[2 * left + 1] = add_weighted_bytes(pixels[2 * left + 1], word, by_right << shift);
    pixels[2 * left + 2] = add_weighted_bytes(pixels[2 * left + 2], word, by_left << shift);
  }
  const int left_edge = first > 0 ? (row + first)[-1] : words.x & UCHAR_MAX;
  const int right_edge = first + 8 <= last ? (row + first)[8] : words.y >> 24;
  pixels[0] = add_weighted_bytes(pixels[0] + weight * left_edge, words.x, 3 * weight);
  pixels[15] = add_weighted_bytes(pixels[15] + weight * right_edge, words.y, 3U * weight << 24);
  return vload16(0, pixels);
}

/// As replicated_strip(), but a smooth source weighs its nearest sample 3 to 1 against the next
/// nearest. The rounding alternates between even and odd pixels, so that it adds no bias.
/// `zero` is subtracted, which costs nothing here.
INLINE int16 upsampled_strip(const Source* source, uint x, uint y, int zero) {
  if (!source->smooth) return replicated_strip(source, x, y) - zero;

  const bool two_rows = source->expand_y == 2;
  const uint near_y = two_rows ? y / 2 : y;
  const uint far_y = y & 1 ? min(near_y + 1, source->last_y) : max(near_y, 1U) - 1;
  global const uchar* near = source_row(source, near_y);
  global const uchar* far = source_row(source, far_y);
  if (source->expand_x == 1) {
    return (3 * load_16(near + x) + load_16(far + x) + ((int)(1 + (y & 1)) - 4 * zero)) >> 2;
  }

  const int shift = two_rows ? 4 : 2;
  int16 sums = (two_rows ? interleave(8, 7) : interleave(1, 2)) - (zero << shift);
  if (two_rows) sums = add_row(sums, far, x / 2, source->last_x, 1);
  return add_row(sums, near, x / 2, source->last_x, two_rows ? 3 : 1) >> shift;
}
