// The inverse DCT of a block that is out of range, as the garbage at a gap in a scan often is.
// libjpeg-turbo's builds disagree on such a block. This gives the bytes of its x86 SIMD code, which
// keeps the values between the passes in 16 bits. It is rare, so it is written to be small.

/// Whether only the first row has coefficients, and one of them overflows when it is scaled for the
/// second pass. The SIMD code takes a short cut for such a block, which is not followed here.
INLINE bool overflows_short_cut(local const Coefficient* block) {
  bool overflows = false;
#pragma unroll 1
  for (uint at = 0; at < BLOCK_COEFFICIENTS; ++at) {
    if (at >= 8 && block[at] != 0) return false;
    overflows |= abs((int)block[at]) > SHRT_MAX >> EXTRA_BITS;
  }
  return overflows;
}

/// Transforms the block where it lies.
INLINE Samples idct_as_x86_simd(local Coefficient* block) {
  Samples samples;
  samples.exact = !overflows_short_cut(block);
#pragma unroll 1
  for (uint step = 0; step < 16; ++step) { // Each column, and then each row.
    local Coefficient* first = block + (step < 8 ? step : (step - 8) * 8);
    const uint stride = step < 8 ? 8 : 1;
    const int shift = step < 8 ? COLUMN_SHIFT : ROW_SHIFT;
    int8 line[8];
#pragma unroll
    for (uint at = 0; at < 8; ++at) line[at] = first[at * stride];
    transform(line, pass_offset(shift, 0), true);
#pragma unroll
    for (uint at = 0; at < 8; ++at) first[at * stride] = convert_short_sat(line[at].s0 >> shift);
  }
#pragma unroll
  for (uint row = 0; row < 8; ++row) {
    const int8 values = load_row(block, row) + LEVEL_SHIFT;
    samples.rows[row] = (uint2)(clamp_and_pack(values.s0, values.s1, values.s2, values.s3),
                                clamp_and_pack(values.s4, values.s5, values.s6, values.s7));
  }
  return samples;
}
