// Upsampling and colour conversion to packed RGB: PIXEL_BYTES of 3 or 4, and BLUE_FIRST or not.

/// Packs a strip's colours into 12 or 16 words.
INLINE uint16 pack_pixels(uint16 red, uint16 green, uint16 blue) {
  const uint16 pixels =
      (BLUE_FIRST ? blue : red) + green * (1U << 8) + (BLUE_FIRST ? red : blue) * (1U << 16);
  if (PIXEL_BYTES == 4) return pixels | 0xFF000000U;

  // Each word is the rest of one pixel and the start of the next.
  const uint16 used = (uint16)(0, 8, 16, 0, 8, 16, 0, 8, 16, 0, 8, 16, 0, 0, 0, 0);
  return pixels.s01245689acde0000 >> used | pixels.s1235679abdef0000 << (24 - used);
}

/// Dimensions: strips, rows, pictures.
kernel void write_output(global const uchar* restrict input, ulong pictures,
                         global const uchar* restrict scratch, TARGET_PARAMETERS) {
  global const Picture* picture = AT(const Picture, input, pictures) + get_global_id(2);
  global const Target* target = picture->targets;
  const uint row = get_global_id(1);
  if (row >= target->height) return;

  const Line line = open_line(target, target_buffer(target->buffer, TARGET_ARGUMENTS), row);
  const Source first = open_source(scratch, picture->components);
  const Source second = open_source(scratch, picture->components + 1);
  const Source third = open_source(scratch, picture->components + 2);
  const Conversion conversion = picture->conversion;
  const bool has_color = picture->component_count > 1;
  const bool rgb_coded = picture->rgb_coded;

  FOR_EACH_STRIP(x, line) {
    const int16 y = upsampled_strip(&first, x, line.y);
    int16 cb = CHROMA_ZERO;
    int16 cr = CHROMA_ZERO;
    if (has_color) {
      cb = upsampled_strip(&second, x, line.y);
      cr = upsampled_strip(&third, x, line.y);
    }

    uint16 strip;
    if (rgb_coded) {
      strip = pack_pixels(as_uint16(y), as_uint16(cb), as_uint16(cr));
    } else {
      const int16 luma = y * conversion.luma.gain + conversion.luma.offset;
      cb -= CHROMA_ZERO;
      cr -= CHROMA_ZERO;
      strip =
          pack_pixels(to_samples(luma + cr * conversion.cr_to_red),
                      to_samples(luma + cb * conversion.cb_to_green + cr * conversion.cr_to_green),
                      to_samples(luma + cb * conversion.cb_to_blue));
    }
    store_strip(&line, x, strip, PIXEL_BYTES);
  }
}
