// Makes a plane of an output from a rendering whose pixels have CHANNELS bytes, in up to three
// passes: transpose, resize across, resize down. The last also pads, and stores the samples.
//
// Flips, mirrors and the corner of a crop need no pass, since the host folds them into the taps.
// All three kernels have the dimensions columns, rows, resizes.

typedef struct Resize Resize;
typedef struct TapRun TapRun;

/// Between the last two passes a pixel fills a whole byte, short or word.
enum { PADDED_CHANNELS = CHANNELS == 3 ? 4 : CHANNELS };

/// Four neighbouring pixels, as a vector for each channel.
typedef struct {
  int4 channels[CHANNELS];
} Quad;

/// `pixels` is word-aligned, and each pixel takes `stride` bytes. From an aligned vector a GPU
/// picks each byte in one instruction, where a shift and a mask take two.
INLINE Quad load_quad(global const uchar* pixels, uint stride) {
  int bytes[4 * QUAD_PIXELS];
  if (stride == 4) {
    vstore16(convert_int16(*(global const uchar16*)pixels), 0, bytes);
  } else {
#pragma unroll
    for (uint word = 0; word < stride; ++word) {
      vstore4(convert_int4(((global const uchar4*)pixels)[word]), word, bytes);
    }
  }
  Quad quad;
#pragma unroll
  for (uint channel = 0; channel < CHANNELS; ++channel) {
    quad.channels[channel] = (int4)(bytes[channel], bytes[channel + stride],
                                    bytes[channel + 2 * stride], bytes[channel + 3 * stride]);
  }
  return quad;
}

/// Takes weighted sums to bytes.
INLINE uint4 to_bytes(int4 sums) {
  return as_uint4(CLAMP_TO_BYTE(int4, sums >> WEIGHT_BITS));
}

/// A work-item moves four pixels of a column of the source.
kernel void transpose_pixels(global const uchar* restrict input, ulong resizes,
                             global uchar* scratch, TARGET_PARAMETERS) {
  global const Resize* resize = AT(const Resize, input, resizes) + get_global_id(2);
  const Target source = resize->source;
  const uint x = get_global_id(0);
  const uint top = get_global_id(1) * QUAD_PIXELS;
  if (!resize->transposes || x >= source.width || top >= source.height) return;

  global const uchar* column =
      target_buffer(source.buffer, TARGET_ARGUMENTS) + source.offset + x * CHANNELS;
  uint words[CHANNELS] = {0};
#pragma unroll
  for (uint at = 0; at < QUAD_PIXELS * CHANNELS; ++at) {
    const uint y = min(top + at / CHANNELS, source.height - 1);
    words[at / 4] |= (uint)column[y * source.pitch + at % CHANNELS] << at % 4 * 8;
  }
  global uint* to =
      AT(uint, scratch, resize->upright.offset + x * resize->upright.pitch + top * CHANNELS);
#pragma unroll
  for (uint word = 0; word < CHANNELS; ++word) to[word] = words[word];
}

/// A work-item makes one pixel in each of ACROSS_ROWS rows, which share their weights. It takes the
/// source in aligned quads, so a pixel's first and last quads have some weights of zero.
kernel void resize_across(global const uchar* restrict input, ulong resizes, global uchar* scratch,
                          TARGET_PARAMETERS) {
  global const Resize* resize = AT(const Resize, input, resizes) + get_global_id(2);
  const Target source = resize->upright;
  const uint width = resize->picture_width;
  const uint x = get_global_id(0);
  const uint top = get_global_id(1) * ACROSS_ROWS;
  if (x >= width || top >= source.height) return;

  const TapRun run = AT(const TapRun, input, resize->across.runs)[x];
  global const int4* weights = AT(const int4, input, resize->across.weights) + x;
  global const uchar* pixels = target_buffer(source.buffer, TARGET_ARGUMENTS) + source.offset +
                               run.first * (QUAD_PIXELS * CHANNELS);
  global const uchar* rows[ACROSS_ROWS];
  int sums[ACROSS_ROWS][4];
#pragma unroll
  for (uint row = 0; row < ACROSS_ROWS; ++row) {
    rows[row] = pixels + min(top + row, source.height - 1) * source.pitch;
    vstore4((int4)WEIGHT_HALF, 0, sums[row]);
  }

#pragma unroll 1
  for (uint step = 0; step < run.count; ++step, weights += width) {
    const int4 weight = *weights;
#pragma unroll
    for (uint row = 0; row < ACROSS_ROWS; ++row) {
      const Quad quad = load_quad(rows[row], CHANNELS);
      rows[row] += QUAD_PIXELS * CHANNELS;
#pragma unroll
      for (uint channel = 0; channel < CHANNELS; ++channel) {
        const int4 products = quad.channels[channel] * weight;
        sums[row][channel] = sums[row][channel] + products.x + products.y + products.z + products.w;
      }
    }
  }

  const uint pitch = resize->narrowed_pitch;
  global uchar* to =
      scratch + resize->narrowed + (ulong)top * pitch + (resize->picture_x + x) * PADDED_CHANNELS;
#pragma unroll
  for (uint row = 0; row < ACROSS_ROWS; ++row, to += pitch) {
    const uint4 bytes = to_bytes(vload4(0, sums[row]));
    if (CHANNELS == 1) *to = (uchar)bytes.x;
    if (CHANNELS == 2) *(global ushort*)to = (ushort)PACK_BYTES(bytes.x, bytes.y, 0, 0);
    if (CHANNELS == 3) *(global uint*)to = PACK_BYTES(bytes.x, bytes.y, bytes.z, 0);
  }
}

/// Stores four samples of `size` bytes each, at an address that is aligned to all four.
INLINE void store_four(global uchar* to, uint4 samples, uint size) {
  if (size == 1) *(global uint*)to = PACK_BYTES(samples.x, samples.y, samples.z, samples.w);
  if (size == 2) *(global uint2*)to = samples.even + samples.odd * (1U << 16);
  if (size == 4) *(global uint4*)to = samples;
}

/// Stores up to four samples one by one, at an address that is aligned to a sample.
INLINE void store_singly(global uchar* to, uint4 samples, int count, uint size) {
#pragma unroll 1
  for (int at = 0; at < min(count, 4); ++at, samples = samples.yzwx) {
    if (size == 1) to[at] = (uchar)samples.x;
    if (size == 2) ((global ushort*)to)[at] = (ushort)samples.x;
    if (size == 4) ((global uint*)to)[at] = samples.x;
  }
}

/// Stores the pixels from `x` on of row `y`, with `count` channels interleaved.
INLINE void store_quad(global uchar* buffer, global const Target* target, uint x, uint y,
                       const uint4* channels, uint count, uint size) {
  uint samples[4 * QUAD_PIXELS];
#pragma unroll
  for (uint channel = 0; channel < count; ++channel) {
    samples[channel] = channels[channel].x;
    samples[channel + count] = channels[channel].y;
    samples[channel + 2 * count] = channels[channel].z;
    samples[channel + 3 * count] = channels[channel].w;
  }
  global uchar* to = buffer + target->offset + y * target->pitch + x * count * size;
  const int pixels_left = target->width - x;
  if (pixels_left < QUAD_PIXELS || ((uint)(size_t)to & (4 * size - 1)) != 0) {
#pragma unroll
    for (int four = 0; four < (int)count; ++four) {
      store_singly(to + 4 * four * size, vload4(four, samples), pixels_left * (int)count - 4 * four,
                   size);
    }
  } else if (size == 1) { // With a constant size, the commonest case has no further branch.
#pragma unroll
    for (uint four = 0; four < count; ++four) store_four(to + 4 * four, vload4(four, samples), 1);
  } else {
#pragma unroll
    for (uint four = 0; four < count; ++four)
      store_four(to + 4 * four * size, vload4(four, samples), size);
  }
}

/// Blends the rows that make row `y` of the picture, for the quad at `x` of the output.
INLINE void blend_rows(global const uchar* input, global const Resize* resize,
                       global const uchar* scratch, uint x, uint y, uint4* channels) {
  const TapRun run = AT(const TapRun, input, resize->down.runs)[y];
  global const int* weights = AT(const int, input, resize->down.weights) + y;
  const uint pitch = resize->narrowed_pitch;
  const uint height = resize->picture_height;
  global const uchar* pixels =
      scratch + resize->narrowed + (ulong)run.first * pitch + x * PADDED_CHANNELS;
  Quad sums;
#pragma unroll
  for (uint channel = 0; channel < CHANNELS; ++channel) sums.channels[channel] = WEIGHT_HALF;
#pragma unroll 2
  for (uint tap = 0; tap < run.count; ++tap, weights += height, pixels += pitch) {
    const Quad quad = load_quad(pixels, PADDED_CHANNELS);
#pragma unroll
    for (uint channel = 0; channel < CHANNELS; ++channel) {
      sums.channels[channel] += quad.channels[channel] * *weights;
    }
  }
#pragma unroll
  for (uint channel = 0; channel < CHANNELS; ++channel) {
    channels[channel] = to_bytes(sums.channels[channel]);
  }
}

INLINE uint4 look_up(global const uint* table, uint4 bytes) {
  return (uint4)(table[bytes.x], table[bytes.y], table[bytes.z], table[bytes.w]);
}

/// A work-item makes a quad of the output, padding included.
kernel void resize_down(global const uchar* restrict input, ulong resizes,
                        global const uchar* scratch, TARGET_PARAMETERS) {
  global const Resize* resize = AT(const Resize, input, resizes) + get_global_id(2);
  global const Target* targets = resize->targets;
  const uint x = get_global_id(0) * QUAD_PIXELS;
  const uint y = get_global_id(1);
  if (x >= targets->width || y >= targets->height) return;

  // Left of the picture or above it, these wrap around and so lie outside it too.
  const uint picture_y = y - resize->picture_y;
  const uint4 picture_x = x + (uint4)(0, 1, 2, 3) - resize->picture_x;
  const uint columns = picture_y < resize->picture_height ? resize->picture_width : 0;
  const int4 is_padding = picture_x >= columns;
  uint4 channels[4]; // Mesa 22 miscompiles an initialiser here.
#pragma unroll
  for (uint channel = 0; channel < 4; ++channel) channels[channel] = UCHAR_MAX;
  if (columns > 0) blend_rows(input, resize, scratch, x, picture_y, channels);
  if (any(is_padding)) {
#pragma unroll
    for (uint channel = 0; channel < CHANNELS; ++channel) {
      channels[channel] = is_padding ? (uint4)resize->padding[channel] : channels[channel];
    }
  }

  const uint size = resize->sample_bytes;
  if (size > 1) {
    global const uint* table = AT(const uint, input, resize->sample_table);
#pragma unroll
    for (uint channel = 0; channel < PADDED_CHANNELS; ++channel) {
      channels[channel] = look_up(table + channel * BYTE_VALUES, channels[channel]);
    }
  }

  if (CHANNELS == 3 && resize->blue_first) {
    const uint4 red = channels[0];
    channels[0] = channels[2];
    channels[2] = red;
  }
  global uchar* buffer = target_buffer(targets->buffer, TARGET_ARGUMENTS);
  if (CHANNELS < 3 || resize->stored_channels == 3) {
    store_quad(buffer, targets, x, y, channels, CHANNELS, size);
  } else if (resize->stored_channels == 4) {
    store_quad(buffer, targets, x, y, channels, 4, size);
  } else {
#pragma unroll
    for (uint plane = 0; plane < CHANNELS; ++plane) {
      if (plane > 0) buffer = target_buffer(targets[plane].buffer, TARGET_ARGUMENTS);
      store_quad(buffer, targets + plane, x, y, channels + plane, 1, size);
    }
  }
}
