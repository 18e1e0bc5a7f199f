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
} SamplePlane;

// Unless CHROMA_X is zero, the kernel is compiled for YCbCr with whole luma, and with both chroma
// planes subsampled by CHROMA_X and CHROMA_Y and smoothed. With no branch between its loads, it is
// twice as fast.
INLINE bool has_color(global const Picture* picture) {
  return CHROMA_X != 0 || picture->component_count > 1;
}

INLINE bool is_rgb_coded(global const Picture* picture) {
  return CHROMA_X == 0 && picture->rgb_coded;
}

INLINE SamplePlane open_plane(global const uchar* scratch, global const Picture* picture,
                              uint index) {
  global const Component* component = picture->components + index;
  SamplePlane source = {scratch + component->plane, component->pitch,    component->width - 1,
                        component->height - 1,      component->expand_x, component->expand_y,
                        component->smooth != 0};
  if (CHROMA_X != 0) {
    global const Component* like = picture->components + min(index, 1U); // Cr has the size of Cb.
    source.pitch = like->pitch;
    source.last_x = like->width - 1;
    source.last_y = like->height - 1;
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
#define BYTES_OF(word) (int4)(BYTE(word, 0), BYTE(word, 1), BYTE(word, 2), BYTE(word, 3))
#define BYTE(word, place) pick_bytes(word, 0, 0x4440 + place)
  return (int16)(BYTES_OF(words.x), BYTES_OF(words.y), BYTES_OF(words.z), BYTES_OF(words.w));
#undef BYTE
#undef BYTES_OF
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

INLINE global const uchar* plane_row(const SamplePlane* source, uint row) {
  return source->samples + (ulong)row * source->pitch;
}

/// Pixels `x` to `x` + 15 of row `y`, each with the sample that covers it. `x` is a multiple of 16.
INLINE int16 replicated_strip(const SamplePlane* source, uint x, uint y) {
  global const uchar* row = plane_row(source, divide_by_factor(y, source->expand_y));
  if (source->expand_x == 1) return load_16(row + x);
  if (source->expand_x == 2) return load_8(row + x / 2).s0011223344556677;

  int lanes[STRIP_PIXELS];
#pragma unroll
  for (uint lane = 0; lane < STRIP_PIXELS; ++lane) {
    lanes[lane] = row[divide_by_factor(x + lane, source->expand_x)];
  }
  return vload16(0, lanes);
}

/// The samples that a strip of a smooth source, or of one that is not subsampled, is made from.
/// A row of them is 16 samples or, if each covers two pixels, 8 samples and then the one to their
/// left and the one to their right. Those two are zero at the edges of the picture.
typedef struct {
  uint4 near;
  uint4 far; ///< The next nearest row, if a sample covers two.
} StripSamples;

INLINE uint4 load_row_samples(const SamplePlane* source, uint row, uint x) {
  if (source->expand_x == 1) return *(global const uint4*)(plane_row(source, row) + x);
  global const uchar* first = plane_row(source, row) + x / 2;
  return (uint4)(*(global const uint2*)first, x > 0 ? first[-1] : 0,
                 x / 2 + 8 <= source->last_x ? first[8] : 0);
}

INLINE uint far_row(const SamplePlane* source, uint y) {
  return y & 1 ? min(y / 2 + 1, source->last_y) : max(y / 2, 1U) - 1;
}

INLINE StripSamples load_strip(const SamplePlane* source, uint x, uint y) {
  const bool two_rows = source->expand_y == 2;
  const StripSamples samples = {load_row_samples(source, two_rows ? y / 2 : y, x),
                                two_rows ? load_row_samples(source, far_row(source, y), x)
                                         : (uint4)0};
  return samples;
}

/// The digits for pick_bytes() that take four samples of a row, from sample `first` on. Past sample
/// `last` they repeat that one. Sample 0 is to be at place `origin`.
INLINE uint sample_places(int first, int last, int origin) {
  const int4 places = clamp(min(first + (int4)(0, 1, 2, 3), (int4)last) + origin, (int4)0, (int4)7);
  return places.x | places.y << 4 | places.z << 8 | places.w << 12;
}

/// Adds to the sums of the 16 pixels at `x` what a row gives them: `weight` times their nearest
/// sample and their next nearest, 3 to 1. Samples repeat at the edges of the picture.
INLINE int16 add_row(int16 sums, uint4 row, const SamplePlane* source, uint x, int weight) {
  const int last = source->last_x - x / 2;
  if (CPU_DEVICE) {
    const int8 own = convert_int8(as_uchar8(row.xy));
    const int8 left = (int8)(x > 0 ? (int)row.z : own.s0, own.s012, own.s3456);
    const int8 right =
        select((int8)(own.s1234, own.s567, (int)row.w), own, lane_numbers().lo >= last);
    return sums + weight * interleave(3 * own + left, 3 * own + right);
  }

  // Samples -1 to 2, 2 to 5 and 5 to 8: each pixel finds both of its samples in one of these words.
  const uint words[3] = {pick_bytes(row.x, row.z, sample_places(-1, last, 0) | (x > 0 ? 4 : 0)),
                         pick_bytes(row.x, row.y, sample_places(2, last, 0)),
                         pick_bytes(row.y, row.w, sample_places(5, last, -4))};
  int pixels[STRIP_PIXELS];
  vstore16(sums, 0, pixels);
#pragma unroll
  for (uint pixel = 0; pixel < STRIP_PIXELS; ++pixel) {
    const uint pair = (pixel + 1) / 2; // Of samples pair - 1 and pair.
    const uint weights =
        weight * (pixel % 2 == 0 ? PACK_BYTES(1, 3, 0, 0) : PACK_BYTES(3, 1, 0, 0));
    pixels[pixel] = add_weighted_bytes(pixels[pixel], words[pair / 3], weights << pair % 3 * 8);
  }
  return vload16(0, pixels);
}

/// A smooth source weighs its nearest sample 3 to 1 against the next nearest. The rounding
/// alternates between even and odd pixels, so that it adds no bias. `zero` is subtracted, which
/// costs nothing here.
INLINE int16 interpolate(const SamplePlane* source, const StripSamples* samples, uint x, uint y,
                         int zero) {
  const bool two_rows = source->expand_y == 2;
  if (source->expand_x == 1) {
    const int16 near = widen_16(samples->near);
    if (!two_rows) return near - zero;
    return (3 * near + widen_16(samples->far) + ((int)(1 + (y & 1)) - 4 * zero)) >> 2;
  }
  const int shift = two_rows ? 4 : 2;
  int16 sums = (two_rows ? interleave(8, 7) : interleave(1, 2)) - (zero << shift);
  if (two_rows) sums = add_row(sums, samples->far, source, x, 1);
  return add_row(sums, samples->near, source, x, two_rows ? 3 : 1) >> shift;
}

/// Pixels `x` to `x` + 15 of row `y` of any source, less `zero`.
INLINE int16 upsampled_strip(const SamplePlane* source, uint x, uint y, int zero) {
  if (!source->smooth) return replicated_strip(source, x, y) - zero;
  const StripSamples samples = load_strip(source, x, y);
  return interpolate(source, &samples, x, y, zero);
}
