// Reads an unstuffed scan. The host pads it, so that a block that begins inside it can be read to
// its end, whatever the bits are.

typedef struct {
  global const uint* words;
  uint position; ///< In bits.
  uint high;     ///< The word that holds `position`, and the one after it.
  uint low;
  uint ahead; ///< The third, loaded early so that nothing waits for it.
} BitReader;

INLINE uint big_endian(uint word) {
  return as_uint(as_uchar4(word).wzyx);
}

INLINE BitReader open_bits(global const uint* words, uint position) {
  global const uint* word = words + position / 32;
  const BitReader reader = {words, position, big_endian(word[0]), big_endian(word[1]), word[2]};
  return reader;
}

/// The next 32 bits.
INLINE uint peek_bits(const BitReader* reader) {
  return (uint)(upsample(reader->high, reader->low) << (reader->position & 31) >> 32);
}

/// `count` is less than 32.
INLINE void drop_bits(BitReader* reader, uint count) {
  const uint position = reader->position + count;
  if ((position ^ reader->position) & 32) {
    reader->high = reader->low;
    reader->low = big_endian(reader->ahead);
    reader->ahead = reader->words[position / 32 + 2];
  }
  reader->position = position;
}
