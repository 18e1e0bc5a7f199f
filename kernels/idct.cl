// The inverse DCT, with the bytes of libjpeg-turbo's accurate integer one: the factorisation of
// Loeffler, Ligtenberg and Moschytz with 13-bit constants, columns first. Each int8 is a row, so
// one pass transforms eight columns at once. A GPU sees scalars, and a CPU its own vectors.

enum {
  CONSTANT_BITS = 13,
  EXTRA_BITS = 2, ///< Of precision, kept between the passes.
  COLUMN_SHIFT = CONSTANT_BITS - EXTRA_BITS,
  ROW_SHIFT = CONSTANT_BITS + EXTRA_BITS + 3,

  // Builds of libjpeg-turbo disagree on a sample outside -512..511. The second pass adds
  // SAMPLE_BIAS, so that the bits of all samples together tell whether there is one.
  SAMPLE_BIAS = 512,
  SAMPLE_LIMIT = 1024,
  LEVEL_SHIFT = 128, ///< T.81 A.3.1.
};

/// What a pass adds to its results, so that a shift by `shift` rounds them and leaves `bias` added.
INLINE int pass_offset(int shift, int bias) {
  return (1 << (shift - 1)) + (bias << shift);
}

/// If `wraps`, only the low 16 bits of the sum count.
INLINE int8 add_inputs(int8 first, int8 second, bool wraps) {
  return wraps ? convert_int8(convert_short8(first + second)) : first + second;
}

/// One dimension, in place. The results have `offset` added, and are still to be shifted.
INLINE void transform(int8* line, int offset, bool sums_wrap) {
  const int8 sum = add_inputs(line[0], line[4], sums_wrap) * (1 << CONSTANT_BITS) + offset;
  const int8 difference = add_inputs(line[0], -line[4], sums_wrap) * (1 << CONSTANT_BITS) + offset;
  const int8 outer = line[2] * 10703 + line[6] * 4433;
  const int8 inner = line[2] * 4433 - line[6] * 10704;
  const int8 even[4] = {sum + outer, difference + inner, difference - inner, sum - outer};

  // The odd part's products are multiplied out, which suits multiply-add and loses no bit.
  const int8 sum_73 = add_inputs(line[7], line[3], sums_wrap);
  const int8 sum_51 = add_inputs(line[5], line[1], sums_wrap);
  const int8 shared_73 = sum_51 * 9633 - sum_73 * 6436;
  const int8 shared_51 = sum_73 * 9633 + sum_51 * 6437;
  const int8 odd[4] = {
      shared_51 + line[1] * 4926 - line[7] * 7373, shared_73 + line[3] * 4177 - line[5] * 20995,
      shared_51 - line[5] * 4176 - line[3] * 20995, shared_73 - line[7] * 4927 - line[1] * 7373};
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    line[at] = even[at] + odd[at];
    line[7 - at] = even[at] - odd[at];
  }
}

/// Three perfect shuffles transpose an 8x8 matrix.
INLINE void transpose(int8* rows) {
#pragma unroll
  for (int round = 0; round < 3; ++round) {
    int8 mixed[8];
#pragma unroll
    for (int at = 0; at < 4; ++at) {
      const int16 both = (int16)(rows[at], rows[at + 4]);
      mixed[2 * at] = both.s08192a3b;
      mixed[2 * at + 1] = both.s4c5d6e7f;
    }
#pragma unroll
    for (int at = 0; at < 8; ++at) rows[at] = mixed[at];
  }
}

/// Turns four lines of biased results into words of samples, the first line in the low bytes.
/// Clears `exact` if a sample is out of range.
INLINE uint8 pack_columns(const int8* lines, int shift, bool* exact) {
  *exact &= or_lanes(lines[0] | lines[1] | lines[2] | lines[3]) >> shift < SAMPLE_LIMIT;
  const int level = LEVEL_SHIFT - SAMPLE_BIAS;
  return clamp_and_pack_8((lines[0] >> shift) + level, (lines[1] >> shift) + level,
                          (lines[2] >> shift) + level, (lines[3] >> shift) + level);
}

/// A block after the IDCT. If it is scaled, only the first bytes of the first rows count.
typedef struct {
  uint2 rows[8];
  bool exact; ///< False if builds of libjpeg-turbo could disagree on it.
} Samples;

/// If all samples are in range then, by Parseval's theorem, so is every 16-bit step of
/// libjpeg-turbo's SIMD code. With `corner_only` as a constant, the compiler drops a third of the
/// work.
INLINE Samples idct_8x8(local const Coefficient* coefficients, bool corner_only) {
  int8 lines[8];
#pragma unroll
  for (uint row = 0; row < 8; ++row) {
    lines[row] = corner_only && row >= 4 ? 0 : load_row(coefficients, row);
    if (corner_only) lines[row].hi = 0;
  }
  transform(lines, pass_offset(COLUMN_SHIFT, 0), false);
#pragma unroll
  for (uint row = 0; row < 8; ++row) lines[row] >>= COLUMN_SHIFT;
  transpose(lines);
  transform(lines, pass_offset(ROW_SHIFT, SAMPLE_BIAS), false);

  // Each line is now a column, and packing them into words transposes them back.
  bool exact = true;
  const uint8 left = pack_columns(lines, ROW_SHIFT, &exact);
  const uint16 halves = (uint16)(left, pack_columns(lines + 4, ROW_SHIFT, &exact));
  const Samples samples = {{halves.s08, halves.s19, halves.s2a, halves.s3b, halves.s4c, halves.s5d,
                            halves.s6e, halves.s7f},
                           exact};
  return samples;
}

/// A block with no AC coefficient, at any size.
INLINE Samples idct_flat(int dc) {
  const int sample = (dc + 4) >> 3;
  const bool exact = (uint)(sample + SAMPLE_BIAS) < SAMPLE_LIMIT;
  const uint2 row = (uint)CLAMP_TO_BYTE(int, sample + LEVEL_SHIFT) * 0x01010101U;
  const Samples samples = {{row, row, row, row, row, row, row, row}, exact};
  return samples;
}

INLINE void store_samples(const Samples* samples, global uchar* to, uint pitch, uint size) {
#pragma unroll
  for (uint row = 0; row < 8; ++row, to += pitch) {
    if (size == 8) *(global uint2*)to = samples->rows[row];
    if (size == 4 && row < 4) *(global uint*)to = samples->rows[row].x;
    if (size == 2 && row < 2) *(global ushort*)to = (ushort)samples->rows[row].x;
    if (size == 1 && row < 1) *to = (uchar)samples->rows[row].x;
  }
}
