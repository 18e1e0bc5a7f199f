// Planar output: gray, the frame's OWN_PLANES, or luma and 4:2:0 chroma, INTERLEAVED or not.

INLINE uint16 apply_levels(int16 samples, Levels levels) {
  return to_samples(samples * levels.gain + levels.offset);
}

INLINE uint16 pack_plane(uint16 samples) {
  const uint4 words = PACK_BYTES(samples.s048c, samples.s159d, samples.s26ae, samples.s37bf);
  return (uint16)(words, (uint4)0, (uint8)0);
}

INLINE uint16 pack_pairs(uint16 first, uint16 second) {
  const uint16 pairs = first + second * (1U << 8);
  return (uint16)(pairs.even + pairs.odd * (1U << 16), (uint8)0);
}

/// What libjpeg-turbo gives as grey.
INLINE int16 luma_strip(const SamplePlane* sources, bool rgb_coded, uint x, uint y) {
  const int16 first = upsampled_strip(sources, x, y, 0);
  if (!rgb_coded) return first;
  const int16 sum = first * RED_IN_Y + upsampled_strip(sources + 1, x, y, 0) * GREEN_IN_Y +
                    upsampled_strip(sources + 2, x, y, 0) * BLUE_IN_Y;
  return (sum + (1 << 15)) >> 16;
}

/// For each of 8 squares of 2x2 pixels, the sum of the samples that cover its pixels. A square
/// that sticks out past the `last` pixel repeats it.
INLINE int8 square_sums(const SamplePlane* source, uint2 last, uint x, uint y) {
  if (x > last.x) return 0;
  const int16 columns =
      replicated_strip(source, x, y) + replicated_strip(source, x, min(y + 1, last.y));
  return columns.even + (lane_numbers().odd + (int)x > (int)last.x ? columns.even : columns.odd);
}

INLINE int16 strip_sums(const SamplePlane* source, uint2 last, uint x, uint y) {
  return (int16)(square_sums(source, last, 2 * x, 2 * y),
                 square_sums(source, last, 2 * x + STRIP_PIXELS, 2 * y));
}

/// Cb or Cr of 4:2:0, by a box filter, which leaves a 4:2:0 source as it is.
INLINE uint16 chroma_strip(global const Picture* picture, const SamplePlane* sources, Levels levels,
                           bool is_cr, uint x, uint y) {
  const uint2 last = (uint2)(picture->width - 1, picture->height - 1);
  int16 chroma = CHROMA_ZERO;
  if (is_rgb_coded(picture)) {
    chroma = (strip_sums(sources, last, x, y) * (is_cr ? RED_IN_CR : RED_IN_CB) +
              strip_sums(sources + 1, last, x, y) * (is_cr ? GREEN_IN_CR : GREEN_IN_CB) +
              strip_sums(sources + 2, last, x, y) * (is_cr ? BLUE_IN_CR : BLUE_IN_CB) +
              CHROMA_SUM_OFFSET) >>
             18;
  } else if (has_color(picture)) {
    chroma = (strip_sums(sources + (is_cr ? 2 : 1), last, x, y) + 2) >> 2;
  }
  return apply_levels(chroma, levels);
}

/// Dimensions: strips, rows, renderings. A work-item writes its place in each plane that has one.
kernel void write_output(global const uchar* restrict input, ulong renderings,
                         global const uchar* restrict scratch, TARGET_PARAMETERS) {
  global const Rendering* rendering = AT(const Rendering, input, renderings) + get_global_id(2);
  global const Picture* picture = AT(const Picture, input, rendering->picture);
  if (picture->component_count == 0) return; // The host found it damaged.
  const uint row = get_global_id(1);
  const SamplePlane sources[MAX_COMPONENTS] = {open_plane(scratch, picture, 0),
                                               open_plane(scratch, picture, 1),
                                               open_plane(scratch, picture, 2)};
#pragma unroll
  for (uint plane = 0; plane < PLANES; ++plane) {
    const Target target = rendering->targets[plane];
    if (row >= target.height) continue;
    const Line line = open_line(&target, target_buffer(target.buffer, TARGET_ARGUMENTS), row);
    const Levels levels = plane == 0 ? rendering->conversion.luma : rendering->conversion.chroma;

    FOR_EACH_STRIP(x, line) {
      uint16 samples;
      if (OWN_PLANES) {
        samples = apply_levels(load_16(plane_row(sources + plane, line.y) + x), levels);
      } else if (plane == 0) {
        samples = apply_levels(luma_strip(sources, is_rgb_coded(picture), x, line.y), levels);
      } else {
        samples = chroma_strip(picture, sources, levels, plane == 2, x, line.y);
      }
      if (INTERLEAVED && plane == 1) {
        const uint16 cr = chroma_strip(picture, sources, levels, true, x, line.y);
        store_strip(&line, x, pack_pairs(samples, cr), 2);
      } else {
        store_strip(&line, x, pack_plane(samples), 1);
      }
    }
  }
}
