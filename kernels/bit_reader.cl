// Reads an unstuffed scan, whose words are byte-swapped. It is padded, so that a block that begins
// inside it can be read to its end, whatever the bits are.

enum { WORDS_FETCHED_EARLY = 16 };

typedef struct {
  global const uint* words;
  uint position; ///< In bits.
  uint high;     ///< The word that holds `position`, and the one after it.
  uint low;
  uint4 ahead; ///< Those that follow, loaded early so that nothing waits for them.
  /// Loads four words at a time. That pays where neighbouring work-items read far apart, so that
  /// their lines do not stay in the cache from one word to the next.
  bool wide;
} BitReader;

INLINE BitReader open_bits(global const uint* words, uint position, bool wide) {
  const uint word = position / 32;
  BitReader reader = {words, position, words[word], words[word + 1], (uint4)0, wide};
  if (wide) {
    reader.ahead = ((global const uint4*)words)[(word + 2) / 4];
    fetch_early(words + word + WORDS_FETCHED_EARLY / 2);
    if ((word + 2) & 2) reader.ahead = reader.ahead.zwzw;
    if ((word + 2) & 1) reader.ahead = reader.ahead.yzww;
  } else {
    reader.ahead.x = words[word + 2];
  }
  return reader;
}

/// The next 32 bits.
INLINE uint peek_bits(const BitReader* reader) {
  return funnel_shift(reader->high, reader->low, reader->position);
}

/// `count` is less than 32.
INLINE void drop_bits(BitReader* reader, uint count) {
  const uint position = reader->position + count;
  if ((position ^ reader->position) & 32) {
    const uint word = position / 32 + 2;
    reader->high = reader->low;
    reader->low = reader->ahead.x;
    reader->ahead = reader->ahead.yzww;
    if (!reader->wide) {
      reader->ahead.x = reader->words[word];
    } else if (word % 4 == 0) {
      reader->ahead = *(global const uint4*)(reader->words + word);
      fetch_early(reader->words + word + WORDS_FETCHED_EARLY);
    }
  }
  reader->position = position;
}
