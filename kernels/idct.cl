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

/// One dimension, in place: each result is rounded by `shift` bits and raised by `bias`.
INLINE void transform(int8* line, int shift, int bias) {
  const int offset = (1 << (shift - 1)) + (bias << shift);
  const int8 sum = (line[0] + line[4]) * (1 << CONSTANT_BITS) + offset;
  const int8 difference = (line[0] - line[4]) * (1 << CONSTANT_BITS) + offset;
  const int8 outer = line[2] * 10703 + line[6] * 4433;
  const int8 inner = line[2] * 4433 - line[6] * 10704;
  const int8 even[4] = {sum + outer, difference + inner, difference - inner, sum - outer};

  // The odd part's products are multiplied out, which suits multiply-add and loses no bit.
  const int8 sum_73 = line[7] + line[3];
  const int8 sum_51 = line[5] + line[1];
  const int8 shared_73 = sum_51 * 9633 - sum_73 * 6436;
  const int8 shared_51 = sum_73 * 9633 + sum_51 * 6437;
  const int8 odd[4] = {
      shared_51 + line[1] * 4926 - line[7] * 7373, shared_73 + line[3] * 4177 - line[5] * 20995,
      shared_51 - line[5] * 4176 - line[3] * 20995, shared_73 - line[7] * 4927 - line[1] * 7373};
#pragma unroll
  for (int at = 0; at < 4; ++at) {
    line[at] = (even[at] + odd[at]) >> shift;
    line[7 - at] = (even[at] - odd[at]) >> shift;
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

/// Four lines of samples as words, the first line in the low byte.
INLINE uint8 pack_columns(const int8* columns) {
  return PACK_BYTES(as_uint8(columns[0]), as_uint8(columns[1]), as_uint8(columns[2]),
                    as_uint8(columns[3]));
}

INLINE uint or_lanes(int8 bits) {
  const int4 four = bits.lo | bits.hi;
  return four.x | four.y | four.z | four.w;
}

/// Turns `count` lines of biased samples into bytes. Returns false if one was out of range.
INLINE bool clamp_samples(int8* lines, uint count) {
  int8 bits = 0;
#pragma unroll
  for (uint at = 0; at < count; ++at) {
    bits |= lines[at];
    lines[at] = max(min(lines[at] + (LEVEL_SHIFT - SAMPLE_BIAS), (int8)UCHAR_MAX), (int8)0);
  }
  return or_lanes(bits) < SAMPLE_LIMIT;
}

/// A block after the IDCT. If it is scaled, only the first bytes of the first rows count.
typedef struct {
  uint2 rows[8];
  bool exact; ///< False if builds of libjpeg-turbo could disagree on it.
} Samples;

/// If all samples are in range then, by Parseval's theorem, so is every 16-bit step of
/// libjpeg-turbo's SIMD code.
INLINE Samples idct_8x8(local const Coefficient* coefficients) {
  int8 lines[8];
#pragma unroll
  for (uint row = 0; row < 8; ++row) lines[row] = load_row(coefficients, row);
  transform(lines, COLUMN_SHIFT, 0);
  transpose(lines);
  transform(lines, ROW_SHIFT, SAMPLE_BIAS);
  const bool exact = clamp_samples(lines, 8);

  // Each line is now a column, and packing them into words transposes them back.
  const uint16 halves = (uint16)(pack_columns(lines), pack_columns(lines + 4));
  const Samples samples = {{halves.s08, halves.s19, halves.s2a, halves.s3b, halves.s4c, halves.s5d,
                            halves.s6e, halves.s7f},
                           exact};
  return samples;
}

/// A block with no AC coefficient, at any size.
INLINE Samples idct_flat(int dc) {
  int8 line = ((dc + 4) >> 3) + SAMPLE_BIAS;
  const bool exact = clamp_samples(&line, 1);
  const uint2 row = (uint)line.s0 * 0x01010101U;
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
