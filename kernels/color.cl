// Colour conversion to packed RGB: PIXEL_BYTES of 3 or 4, and BLUE_FIRST or not. With FULL_RANGE,
// the kernel takes only pictures of that range.

/// Clamps a strip's colours to bytes, and packs them into 12 or 16 words.
INLINE uint16 pack_pixels(int16 red, int16 green, int16 blue) {
  const int16 first = BLUE_FIRST ? blue : red;
  const int16 third = BLUE_FIRST ? red : blue;
  if (PIXEL_BYTES == 4 || CPU_DEVICE) {
    const int8 alpha = PIXEL_BYTES == 4 ? UCHAR_MAX : 0;
    const uint16 pixels = (uint16)(clamp_and_pack_8(first.lo, green.lo, third.lo, alpha),
                                   clamp_and_pack_8(first.hi, green.hi, third.hi, alpha));
    if (PIXEL_BYTES == 4) return pixels;
    // Each word is the rest of one pixel and the start of the next.
    const uint16 used = (uint16)(0, 8, 16, 0, 8, 16, 0, 8, 16, 0, 8, 16, 0, 0, 0, 0);
    return pixels.s01245689acde0000 >> used | pixels.s1235679abdef0000 << (24 - used);
  }
  // Four pixels make three words.
  const uint8 head_and_middle =
      clamp_and_pack_8((int8)(first.s048c, green.s159d), (int8)(green.s048c, third.s159d),
                       (int8)(third.s048c, first.s26ae), (int8)(first.s159d, green.s26ae));
  const uint8 tail =
      clamp_and_pack_8(third.s26ae26ae, first.s37bf37bf, green.s37bf37bf, third.s37bf37bf);
  return ((uint16)(head_and_middle, tail)).s04815926a37b0000;
}

/// `cb` and `cr` are less CHROMA_ZERO.
INLINE uint16 ycbcr_to_pixels(const Conversion* conversion, int16 y, int16 cb, int16 cr) {
  // Full-range luma needs no multiplication, so it is added after the chroma terms have been
  // rounded.
  const int16 whole = FULL_RANGE ? y : 0;
  const int16 luma = (FULL_RANGE ? 0 : y * conversion->luma.gain) + conversion->luma.offset;
  return pack_pixels(
      whole + ((luma + cr * conversion->cr_to_red) >> 16),
      whole + ((luma + cb * conversion->cb_to_green + cr * conversion->cr_to_green) >> 16),
      whole + ((luma + cb * conversion->cb_to_blue) >> 16));
}
