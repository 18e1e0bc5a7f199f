// Upsampling and colour conversion to packed RGB: PIXEL_BYTES of 3 or 4, and BLUE_FIRST or not.

/// Packs a strip's colours into 12 or 16 words.
INLINE uint16 pack_pixels(uint16 red, uint16 green, uint16 blue) {
  const uint16 first = BLUE_FIRST ? blue : red;
  const uint16 third = BLUE_FIRST ? red : blue;
  if (PIXEL_BYTES == 4) return PACK_BYTES(first, green, third, (uint16)UCHAR_MAX);
#if CPU_DEVICE
  // Each word is the rest of one pixel and the start of the next.
  const uint16 pixels = PACK_BYTES(first, green, third, 0);
  const uint16 used = (uint16)(0, 8, 16, 0, 8, 16, 0, 8, 16, 0, 8, 16, 0, 0, 0, 0);
  return pixels.s01245689acde0000 >> used | pixels.s1235679abdef0000 << (24 - used);
#else
  // Four pixels make three words.
  const uint16 words =
      (uint16)(PACK_BYTES(first.s048c, green.s048c, third.s048c, first.s159d),
               PACK_BYTES(green.s159d, third.s159d, first.s26ae, green.s26ae),
               PACK_BYTES(third.s26ae, first.s37bf, green.s37bf, third.s37bf), (uint4)0);
  return words.s04815926a37bcdef;
#endif
}

INLINE uint16 convert_strip(const Source* sources, const Conversion* conversion, bool gray, uint x,
                            uint y) {
  const int16 luma =
      upsampled_strip(sources, x, y, 0) * conversion->luma.gain + conversion->luma.offset;
  const int16 cb = gray ? 0 : upsampled_strip(sources + 1, x, y, CHROMA_ZERO);
  const int16 cr = gray ? 0 : upsampled_strip(sources + 2, x, y, CHROMA_ZERO);
  return pack_pixels(to_samples(luma + cr * conversion->cr_to_red),
                     to_samples(luma + cb * conversion->cb_to_green + cr * conversion->cr_to_green),
                     to_samples(luma + cb * conversion->cb_to_blue));
}

INLINE uint16 copy_strip(const Source* sources, uint x, uint y) {
  return pack_pixels(as_uint16(upsampled_strip(sources, x, y, 0)),
                     as_uint16(upsampled_strip(sources + 1, x, y, 0)),
                     as_uint16(upsampled_strip(sources + 2, x, y, 0)));
}

/// Dimensions: strips, rows, pictures.
kernel void write_output(global const uchar* restrict input, ulong pictures,
                         global const uchar* restrict scratch, TARGET_PARAMETERS) {
  global const Picture* picture = AT(const Picture, input, pictures) + get_global_id(2);
  const Target target = picture->targets[0];
  const Source sources[MAX_COMPONENTS] = {open_source(scratch, picture, 0),
                                          open_source(scratch, picture, 1),
                                          open_source(scratch, picture, 2)};
  const Conversion conversion = picture->conversion;
  const bool gray = !has_color(picture);
  const bool rgb_coded = is_rgb_coded(picture);
  const uint row = get_global_id(1);
  if (row >= target.height) return;

  const Line line = open_line(&target, target_buffer(target.buffer, TARGET_ARGUMENTS), row);
  FOR_EACH_STRIP(x, line) {
    const uint16 strip = rgb_coded ? copy_strip(sources, x, line.y)
                                   : convert_strip(sources, &conversion, gray, x, line.y);
    store_strip(&line, x, strip, PIXEL_BYTES);
  }
}
