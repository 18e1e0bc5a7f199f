// Output in packed RGB, straight from luma's IDCT, for the usual YCbCr frames on a GPU.
//
// Colour conversion is limited by memory, and the IDCT by arithmetic. In one kernel the two
// overlap, and only the chroma planes pass through global memory. A work-item decodes two luma
// blocks side by side, and converts their eight strips.

/// A row of a work-item's two blocks. The left block's samples lie past the coefficients in its
/// room, and the right one's have taken the place of those.
INLINE uint4 luma_strip(local const uint4* room, uint row) {
  local const uint2* rows = (local const uint2*)room;
  return (uint4)(rows[BLOCK_STRIDE_BYTES / 8 + row], rows[row]);
}

/// Dimensions: pairs of blocks, renderings. `faults_input` and `luma_scratch` are `input` and
/// `scratch` again, for the parts that are written.
kernel WORK_GROUP(IDCT_GROUP) void luma_to_rgb(global const uchar* restrict input, ulong renderings,
                                               global const uchar* restrict index,
                                               global const uchar* restrict scratch,
                                               global uchar* restrict faults_input,
                                               global uchar* restrict luma_scratch,
                                               TARGET_PARAMETERS) {
  local uint4 rooms[IDCT_GROUP][PAIR_STRIDE_BYTES / 16];
  local LocalTables tables;
  global const Rendering* rendering = AT(const Rendering, input, renderings) + get_group_id(1);
  global const Picture* picture = AT(const Picture, input, rendering->picture);
  global const Component* luma = picture->components;
  global Faults* faults = AT(Faults, faults_input, picture->faults);
  const Blocks blocks = open_blocks(input, index, picture, luma, faults, &tables);
  const uint pairs = faults->scan ? 0 : luma->window_blocks / 2;

  uint2 position = 0;
  BlockEntry left = {0, 0};
  BlockEntry right = {0, 0};
  if (get_global_id(0) < pairs) {
    position = block_position(luma, 2 * (uint)get_global_id(0));
    left = find_block(&blocks, position);
    right = find_block(&blocks, position + (uint2)(1, 0));
  }
  if (get_group_id(0) * IDCT_GROUP < pairs) load_tables(&blocks);
  fetch_codes_early(&blocks, left);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(0) >= pairs) return;

  local uint4* room = rooms[get_local_id(0)];
  local uint4* left_rows = room + BLOCK_STRIDE_BYTES / 16;
#pragma unroll 1
  for (uint side = 0; side < 2; ++side) {
    const Samples samples = decode_block(&blocks, side == 0 ? left : right, right, 8, room);
    if (!samples.exact) atomic_or(&faults->range, 1U);
    local uint4* rows = side == 0 ? left_rows : room;
#pragma unroll
    for (uint at = 0; at < 4; ++at)
      rows[at] = (uint4)(samples.rows[2 * at], samples.rows[2 * at + 1]);
  }

  const uint x = position.x * 8;
  if (rendering->keeps_luma) {
    global uchar* to = luma_scratch + luma->plane + position.y * 8 * luma->pitch + x;
#pragma unroll
    for (uint row = 0; row < 8; ++row) *AT(uint4, to, row * luma->pitch) = luma_strip(room, row);
  }

  const Target target = rendering->targets[0];
  if (x + STRIP_PIXELS <= target.x || x >= target.x + target.width) return;
  const Conversion conversion = rendering->conversion;
  const SamplePlane cb = open_plane(scratch, picture, 1);
  const SamplePlane cr = open_plane(scratch, picture, 2);
  global uchar* buffer = target_buffer(target.buffer, TARGET_ARGUMENTS);
  // Each row's chroma is loaded a row early, so that nothing waits for it.
  uint y = max(position.y * 8, target.y);
  const uint end = min(position.y * 8 + 8, target.y + target.height);
  if (y >= end) return;
  StripSamples next_cb = load_strip(&cb, x, y);
  StripSamples next_cr = load_strip(&cr, x, y);
#pragma unroll 1
  for (; y < end; ++y) {
    const StripSamples cb_samples = next_cb;
    const StripSamples cr_samples = next_cr;
    next_cb = load_strip(&cb, x, min(y + 1, end - 1));
    next_cr = load_strip(&cr, x, min(y + 1, end - 1));
    const Line line = open_line(&target, buffer, y - target.y);
    store_strip(&line, x,
                ycbcr_to_pixels(&conversion, widen_16(luma_strip(room, y % 8)),
                                interpolate(&cb, &cb_samples, x, y, CHROMA_ZERO),
                                interpolate(&cr, &cr_samples, x, y, CHROMA_ZERO)),
                PIXEL_BYTES);
  }
}
