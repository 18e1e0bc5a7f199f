// Writes strips to their targets, which may be an app's buffers at any offset and pitch.

// Frames of one launch may go to different buffers, and OpenCL 1.2 has no array of buffers.
// clang-format off
#define TARGET_PARAMETERS                                                           \
  global uchar* out0, global uchar* out1, global uchar* out2, global uchar* out3,   \
  global uchar* out4, global uchar* out5, global uchar* out6, global uchar* out7,   \
  global uchar* out8, global uchar* out9, global uchar* out10, global uchar* out11, \
  global uchar* out12, global uchar* out13, global uchar* out14, global uchar* out15
#define TARGET_ARGUMENTS                                                            \
  out0, out1, out2, out3, out4, out5, out6, out7,                                   \
  out8, out9, out10, out11, out12, out13, out14, out15
// clang-format on

INLINE global uchar* one_of_four(uint which, global uchar* first, global uchar* second,
                                 global uchar* third, global uchar* fourth) {
  return which & 2 ? (which & 1 ? fourth : third) : (which & 1 ? second : first);
}

INLINE global uchar* target_buffer(uint which, TARGET_PARAMETERS) {
  if (which < 2) return which == 0 ? out0 : out1;
  return one_of_four(which / 4, one_of_four(which, out0, out1, out2, out3),
                     one_of_four(which, out4, out5, out6, out7),
                     one_of_four(which, out8, out9, out10, out11),
                     one_of_four(which, out12, out13, out14, out15));
}

/// The row of a target that a work-item writes. Strips are aligned in the source, so a crop's first
/// and last ones are written in part.
typedef struct {
  global uchar* pixels;
  uint begin; ///< In the source, in pixels.
  uint end;
  uint y;
} Line;

INLINE Line open_line(const Target* target, global uchar* buffer, uint row) {
  const Line line = {buffer + target->offset + row * target->pitch, target->x,
                     target->x + target->width, target->y + row};
  return line;
}

/// A GPU has a work-item for each strip. A CPU has one for the line, which takes them all in turn.
#define FOR_EACH_STRIP(x, line)                                                                    \
  for (uint x = ((line).begin / STRIP_PIXELS + get_global_id(0)) * STRIP_PIXELS; x < (line).end;   \
       x = CPU_DEVICE ? x + STRIP_PIXELS : UINT_MAX)

INLINE uchar byte_of(const uint* words, uint at) {
  return (uchar)(words[at / 4] >> at % 4 * 8);
}

/// Writes all `size` bytes to an address that is not a multiple of 16.
INLINE void store_unaligned(global uchar* to, const uint* words, uint size) {
  const uint head = (uint)(-(size_t)to % 4);
#pragma unroll
  for (uint at = 0; at < 4; ++at) {
    if (at < head) to[at] = byte_of(words, at);
    if (at >= head) to[size - 4 + at] = byte_of(words, size - 4 + at);
  }
#pragma unroll
  for (uint word = 0; word + 1 < size / 4; ++word) {
    AT(uint, to, head)[word] = (uint)(upsample(words[word + 1], words[word]) >> head * 8);
  }
}

/// Writes the strip at `x`, whose pixels are packed in the first words of `strip`.
INLINE void store_strip(const Line* line, uint x, uint16 strip, uint pixel_bytes) {
  const uint size = STRIP_PIXELS * pixel_bytes;
  const int start = ((int)x - (int)line->begin) * (int)pixel_bytes;
  const bool whole = x >= line->begin && x + STRIP_PIXELS <= line->end;

  if (whole && (size_t)(line->pixels + start) % 16 == 0) {
    global uint4* to = AT(uint4, line->pixels, start);
    to[0] = strip.s0123;
    if (pixel_bytes > 1) to[1] = strip.s4567;
    if (pixel_bytes > 2) to[2] = strip.s89ab;
    if (pixel_bytes > 3) to[3] = strip.scdef;
    return;
  }

  if (whole) {
    uint words[16];
    vstore16(strip, 0, words);
    store_unaligned(line->pixels + start, words, size);
    return;
  }
  // This loop rarely runs. If it were unrolled, it would take registers from the common case.
  union {
    uint16 words;
    uchar bytes[sizeof(uint16)];
  } part = {strip};
  const uint end = (min(line->end, x + STRIP_PIXELS) - x) * pixel_bytes;
#pragma unroll 1
  for (uint at = max(-start, 0); at < end; ++at) line->pixels[start + (int)at] = part.bytes[at];
}

/// Takes 16.16 fixed point to bytes.
INLINE uint16 to_samples(int16 fixed) {
  return as_uint16(CLAMP_TO_BYTE(int16, fixed >> 16));
}
