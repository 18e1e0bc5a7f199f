// The 4x4 and 2x2 inverse DCTs of scaled decoding, with libjpeg-turbo's bytes. Each sample is the
// mean of those that the whole transform would give in its place.

/// One dimension, in place, to `size` results: 4 or 2. Each is rounded, shifted and raised by
/// `bias`. The other lines become zero.
INLINE void transform_reduced(int8* line, uint size, int full_shift, int bias) {
  const int extra = size == 4 ? 1 : 2;
  const int shift = full_shift + extra;
  const int8 mean = line[0] * (1 << (CONSTANT_BITS + extra)) + pass_offset(shift, 0);
  if (size == 4) {
    const int8 even = line[2] * 15137 - line[6] * 6270;
    const int8 outer = line[1] * 20995 + line[3] * 7373 - line[5] * 4926 - line[7] * 4176;
    const int8 inner = line[1] * 8697 - line[3] * 17799 + line[5] * 11893 - line[7] * 1730;
    line[0] = ((mean + even + outer) >> shift) + bias;
    line[1] = ((mean - even + inner) >> shift) + bias;
    line[2] = ((mean - even - inner) >> shift) + bias;
    line[3] = ((mean + even - outer) >> shift) + bias;
  } else {
    const int8 odd = line[1] * 29692 - line[3] * 10426 + line[5] * 6967 - line[7] * 5906;
    line[0] = ((mean + odd) >> shift) + bias;
    line[1] = ((mean - odd) >> shift) + bias;
  }
#pragma unroll
  for (uint at = 2; at < 8; ++at) {
    if (at >= size) line[at] = 0;
  }
}

/// As idct_8x8(), to `size` x `size` samples.
INLINE Samples idct_reduced(local const Coefficient* coefficients, uint size) {
  int8 lines[8];
#pragma unroll
  for (uint row = 0; row < 8; ++row) lines[row] = load_row(coefficients, row);
  transform_reduced(lines, size, COLUMN_SHIFT, 0);

  // Large values can cancel in a mean, so samples that are in range do not prove that the first
  // pass was. Within this limit the first pass fits the 16 bits of SIMD builds, and the second pass
  // cannot overflow.
  const int limit = 1 << 14;
  int8 first_pass_bits = 0;
#pragma unroll
  for (uint row = 0; row < 4; ++row) first_pass_bits |= lines[row] + limit;
  const bool fits = or_lanes(first_pass_bits) < 2 * limit;
#pragma unroll
  for (uint row = 0; row < 4; ++row) lines[row] = fits ? lines[row] : 0;

  transpose(lines);
  transform_reduced(lines, size, ROW_SHIFT, SAMPLE_BIAS);
  bool exact = fits;
  const uint8 words = pack_columns(lines, 0, &exact);
  const Samples samples = {{words.s00, words.s11, words.s22, words.s33}, exact};
  return samples;
}
