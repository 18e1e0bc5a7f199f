// Output in packed RGB, from planes.

INLINE uint16 rgb_strip(const SamplePlane* sources, const Conversion* conversion, bool gray,
                        bool rgb_coded, uint x, uint y) {
  const int zero = rgb_coded ? 0 : CHROMA_ZERO;
  const int16 first = upsampled_strip(sources, x, y, 0);
  const int16 second = gray ? 0 : upsampled_strip(sources + 1, x, y, zero);
  const int16 third = gray ? 0 : upsampled_strip(sources + 2, x, y, zero);
  return rgb_coded ? pack_pixels(first, second, third)
                   : ycbcr_to_pixels(conversion, first, second, third);
}

/// Dimensions: strips, rows, renderings.
kernel void write_output(global const uchar* restrict input, ulong renderings,
                         global const uchar* restrict scratch, TARGET_PARAMETERS) {
  global const Rendering* rendering = AT(const Rendering, input, renderings) + get_global_id(2);
  global const Picture* picture = AT(const Picture, input, rendering->picture);
  if (picture->component_count == 0) return; // The host found it damaged.
  const Target target = rendering->targets[0];
  const SamplePlane sources[MAX_COMPONENTS] = {open_plane(scratch, picture, 0),
                                               open_plane(scratch, picture, 1),
                                               open_plane(scratch, picture, 2)};
  const Conversion conversion = rendering->conversion;
  const bool gray = !has_color(picture);
  const bool rgb_coded = is_rgb_coded(picture);
  const uint row = get_global_id(1);
  if (row >= target.height) return;

  const Line line = open_line(&target, target_buffer(target.buffer, TARGET_ARGUMENTS), row);
  FOR_EACH_STRIP(x, line) {
    store_strip(&line, x, rgb_strip(sources, &conversion, gray, rgb_coded, x, line.y), PIXEL_BYTES);
  }
}
