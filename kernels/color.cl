// Colour conversion to packed RGB: PIXEL_BYTES of 3 or 4, and BLUE_FIRST or not.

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
  const uint4 head = PACK_BYTES(first.s048c, green.s048c, third.s048c, first.s159d);
  const uint4 middle = PACK_BYTES(green.s159d, third.s159d, first.s26ae, green.s26ae);
  const uint4 tail = PACK_BYTES(third.s26ae, first.s37bf, green.s37bf, third.s37bf);
  return (uint16)(head.x, middle.x, tail.x, head.y, middle.y, tail.y, head.z, middle.z, tail.z,
                  head.w, middle.w, tail.w, (uint4)0);
#endif
}

/// `cb` and `cr` are less CHROMA_ZERO.
INLINE uint16 ycbcr_to_pixels(const Conversion* conversion, int16 y, int16 cb, int16 cr) {
  const int16 luma = y * conversion->luma.gain + conversion->luma.offset;
  return pack_pixels(to_samples(luma + cr * conversion->cr_to_red),
                     to_samples(luma + cb * conversion->cb_to_green + cr * conversion->cr_to_green),
                     to_samples(luma + cb * conversion->cb_to_blue));
}
