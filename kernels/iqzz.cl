// IQZZ: inverse quantisation and zigzag. A work-item scatters one block's coefficients into its own
// piece of local memory, from which the IDCT loads whole rows.

/// The zigzag order stays in the first four rows and columns for this many coefficients.
enum { ZIGZAGS_IN_CORNER = 10 };

// The same local memory is written as shorts and read as vectors.
typedef short __attribute__((may_alias)) Coefficient;

/// `coefficients` are 64 shorts by rows; `dequantizers` are a copy of Component::dequantizers.
typedef struct {
  local Coefficient* coefficients;
  local const uint* dequantizers;
  uint energy;            ///< The magnitudes so far, added up.
  bool fills_corner_only; ///< Whether all coefficients are known to lie in the first four rows and
                          ///< columns.
} Block;

INLINE void put_coefficient(Block* block, uint zigzag, int value) {
  const uint dequantizer = block->dequantizers[zigzag];
  const int coefficient = value * (int)(dequantizer & 0xFFFF);
  *(local Coefficient*)((local uchar*)block->coefficients + (dequantizer >> 16)) =
      (short)coefficient;
  block->energy = add_magnitude(block->energy, coefficient);
}

/// A block that holds only its DC coefficient so far. `rows` has room for eight.
INLINE Block start_block(local uint4* rows, local const uint* dequantizers, int dc) {
#pragma unroll
  for (uint row = 0; row < 8; ++row) rows[row] = 0;
  Block block = {(local Coefficient*)rows, dequantizers, 0, false};
  put_coefficient(&block, 0, (short)dc);
  return block;
}

/// The CPU Huffman route: the AC coefficients come packed.
INLINE void scatter_tokens(Block* block, global const ushort* tokens) {
  uint zigzag = 0;
  do {
    const uint token = *tokens++;
    if (token == END_TOKEN) break;
    zigzag += (token >> TOKEN_RUN_SHIFT) + 1;
    put_coefficient(block, zigzag, (int)(token % (1 << TOKEN_RUN_SHIFT)) - TOKEN_BIAS);
  } while (zigzag < BLOCK_COEFFICIENTS - 1);
}

/// The GPU Huffman route: they come straight from the scan (T.81 F.2.2.2), never via global memory.
/// `long_codes` is Component::long_ac_codes.
INLINE void scatter_codes(Block* block, BitReader reader, local const uint* ac_table,
                          global const uint* tables, uint long_codes) {
  uint zigzag = 0;
  uint window = peek_bits(&reader);
  uint entry = ac_table[lookup_index(window)];
  do {
    if (symbol_code_length(entry) == 0)
      entry = tables[long_codes + (window >> (32 - MAX_CODE_BITS))];
    zigzag += symbol_advance(entry);
    drop_bits(&reader, symbol_length(entry));
    const int value = symbol_value(entry, window);
    // The next symbol is looked up now, so that its wait overlaps with that for the dequantiser.
    window = peek_bits(&reader);
    entry = ac_table[lookup_index(window)];
    // A symbol that goes past the block lands on the last coefficient. For an end of block that is
    // harmless, since its value is zero. For a run that is too long, libjpeg-turbo does the same.
    put_coefficient(block, min(zigzag, BLOCK_COEFFICIENTS - 1U), value);
  } while (zigzag < BLOCK_COEFFICIENTS - 1);
  block->fills_corner_only = zigzag - ADVANCE_END_OF_BLOCK < ZIGZAGS_IN_CORNER;
}

INLINE int8 load_row(local const Coefficient* coefficients, uint row) {
#if CPU_DEVICE
  return convert_int8(((local const short8*)coefficients)[row]);
#else
  // GPUs have no 16-bit lanes, and some compilers would load each short by itself.
  const int4 pairs = ((local const int4*)coefficients)[row];
  const int4 even = as_int4(as_uint4(pairs) << 16) >> 16;
  const int4 odd = pairs >> 16;
  return (int8)(even.s0, odd.s0, even.s1, odd.s1, even.s2, odd.s2, even.s3, odd.s3);
#endif
}
