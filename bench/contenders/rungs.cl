// The ladder's kernels: the library's own IQZZ and IDCT functions on dense blocks, apart and fused.
// One work-item a block. Block n of a launch is block `first` + n of a row of like frames.

enum { BLOCK_ROWS = 8, ROWS_APART = BLOCK_STRIDE_BYTES / 16 };

/// `starts` has the first block of the second and of the third component, and the frame's end.
INLINE void dequantize(local uint4* rows, local uint4* tables, global const short* blocks,
                       global const uint* dequantizers, uint4 starts, uint first, uint count) {
  copy_to_local(tables, dequantizers, MAX_COMPONENTS * BLOCK_COEFFICIENTS);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(0) >= count) return;

  const uint in_frame = (first + get_global_id(0)) % starts.z;
  const uint component = (in_frame >= starts.x) + (in_frame >= starts.y);
  global const short* quantized = blocks + get_global_id(0) * BLOCK_COEFFICIENTS;
  Block block =
      start_block(rows, (local const uint*)tables + component * BLOCK_COEFFICIENTS, quantized[0]);
  for (uint zigzag = 1; zigzag < BLOCK_COEFFICIENTS; ++zigzag) {
    if (quantized[zigzag] != 0) put_coefficient(&block, zigzag, quantized[zigzag]);
  }
}

/// Each block's 64 samples are stored together.
INLINE void write_samples(local const uint4* rows, global uchar* samples) {
  const Samples block = idct_8x8((local const Coefficient*)rows, false);
  store_samples(&block, samples + get_global_id(0) * BLOCK_COEFFICIENTS, 8, 8);
}

kernel WORK_GROUP(GROUP) void iqzz(global const short* blocks, global const uint* dequantizers,
                                   uint4 starts, uint first, uint count, global uint4* out) {
  local uint4 all_rows[GROUP * ROWS_APART];
  local uint4 tables[MAX_COMPONENTS * BLOCK_COEFFICIENTS / 4];
  local uint4* rows = all_rows + get_local_id(0) * ROWS_APART;
  dequantize(rows, tables, blocks, dequantizers, starts, first, count);
  if (get_global_id(0) >= count) return;
  for (uint row = 0; row < BLOCK_ROWS; ++row) out[get_global_id(0) * BLOCK_ROWS + row] = rows[row];
}

kernel WORK_GROUP(GROUP) void idct(global const uint4* in, uint count, global uchar* samples) {
  local uint4 all_rows[GROUP * ROWS_APART];
  local uint4* rows = all_rows + get_local_id(0) * ROWS_APART;
  if (get_global_id(0) >= count) return;
  for (uint row = 0; row < BLOCK_ROWS; ++row) rows[row] = in[get_global_id(0) * BLOCK_ROWS + row];
  write_samples(rows, samples);
}

kernel WORK_GROUP(GROUP) void fused(global const short* blocks, global const uint* dequantizers,
                                    uint4 starts, uint first, uint count, global uchar* samples) {
  local uint4 all_rows[GROUP * ROWS_APART];
  local uint4 tables[MAX_COMPONENTS * BLOCK_COEFFICIENTS / 4];
  local uint4* rows = all_rows + get_local_id(0) * ROWS_APART;
  dequantize(rows, tables, blocks, dequantizers, starts, first, count);
  if (get_global_id(0) < count) write_samples(rows, samples);
}
