// What the host and the kernels agree on: compiled as C++ and as OpenCL C.
//
// A batch lives in three buffers, and offsets into them are in bytes:
//   input   uploaded: each picture's tables, intervals and scan, and the tables of the
//           resizes; then all Pictures, Renderings, Resizes and Faults. The scans that the device
//           unstuffs follow, and exist only there.
//   index   a BlockEntry for each block and, with GPU Huffman, a Chunk for each chunk
//   scratch one after the other in time: the scans that are still stuffed, the walk's notes, the
//           component planes, and what lies between the passes of the resizes. The intermediate
//           renderings follow those.
#ifndef MJPEGCL_LAYOUT_H
#define MJPEGCL_LAYOUT_H

#ifdef __OPENCL_C_VERSION__
#define SHARED static inline
#define GLOBAL global
#else
#include <cstdint>
#define SHARED constexpr
#define GLOBAL
namespace mjpegcl::layout {
using uchar = std::uint8_t;
using uint = std::uint32_t;
using ulong = std::uint64_t;
#endif

// ---- Huffman tables

enum {
  BLOCK_COEFFICIENTS = 64,
  MAX_COMPONENTS = 3,
  MAX_CODE_BITS = 16,
  MAX_VALUE_BITS = 11, // T.81 F.1.2: what 8-bit samples can give.
  MAX_BLOCK_BYTES = BLOCK_COEFFICIENTS * (MAX_CODE_BITS + MAX_VALUE_BITS) / 8,

  // A picture's tables begin with a pair of first-level tables, DC and then AC, for each distinct
  // pair that its components use. Second-level tables for the longer codes follow.
  LOOKUP_BITS = 10,
  TABLE_ENTRIES = 1 << LOOKUP_BITS,
  PAIR_ENTRIES = 2 * TABLE_ENTRIES,
  SUBTABLE_ENTRIES = 1 << (MAX_CODE_BITS - LOOKUP_BITS),

  // A decoder adds each symbol's advance to the zigzag position of the next coefficient, and the
  // block ends at 64 or more. These are chosen so that the sum also tells how it ended.
  ADVANCE_END_OF_BLOCK = 128,
  ADVANCE_BAD_AC = 64,
  ADVANCE_BAD_DC = 65,
};

// An entry describes the symbol that some bits begin with. It also describes a skip: as many
// symbols of the block as those bits settle, for a walk that needs no values.
SHARED uint symbol_fields(uint code_length, uint size, uint advance) {
  return code_length | size << 5 | advance << 24;
}
SHARED uint skip_fields(uint length, uint advance) {
  return length << 10 | advance << 16;
}
/// Zero if the code is longer than the look-up.
SHARED uint symbol_code_length(uint entry) {
  return entry & 31;
}
/// Bits in the value.
SHARED uint symbol_size(uint entry) {
  return entry >> 5 & 31;
}
SHARED uint symbol_length(uint entry) {
  return symbol_code_length(entry) + symbol_size(entry);
}
SHARED uint symbol_advance(uint entry) {
  return entry >> 24;
}
/// A skip by itself. Skips can be added: a length of 32 or more then sets SKIP_LENGTH_CARRY.
SHARED uint skip_of(uint entry) {
  return entry & skip_fields(31, 255);
}
enum { SKIP_LENGTH_CARRY = 32 << 10 };
SHARED uint skip_length(uint entry) {
  return entry >> 10 & 31;
}
SHARED uint skip_advance(uint entry) {
  return entry >> 16 & 255;
}
/// True if several symbols cannot be taken at once from `zigzag`, since they hold a long or bad
/// code or reach the last coefficient, after which no end-of-block code comes.
SHARED bool needs_single_step(uint zigzag, uint advance) {
  return ((zigzag + advance) & BLOCK_COEFFICIENTS) != 0;
}
/// True if a block that ended at `zigzag` had a bad code, or a run past its last coefficient.
SHARED bool ended_badly(uint zigzag) {
  return zigzag > BLOCK_COEFFICIENTS && zigzag < ADVANCE_END_OF_BLOCK;
}
/// True for bits that are no code, and for a symbol that 8-bit samples cannot give.
SHARED bool is_bad_symbol(uint entry) {
  return (symbol_advance(entry) & ADVANCE_BAD_AC) != 0;
}

/// The entry that stands for long codes, which are in the table at entry `subtable`.
SHARED uint long_code_entry(uint subtable) {
  return subtable / SUBTABLE_ENTRIES << 5 | skip_fields(0, ADVANCE_BAD_AC);
}
/// Where a first-level table has the entry for `window`, the next 32 bits.
SHARED uint lookup_index(uint window) {
  return window >> (32 - LOOKUP_BITS);
}
/// Follows a first-level entry to the second level if need be.
SHARED uint resolve(uint entry, uint window, GLOBAL const uint* tables) {
  if (symbol_code_length(entry) != 0) return entry;
  const uint subtable = (entry >> 5 & 2047) * SUBTABLE_ENTRIES;
  return tables[subtable + (window >> (32 - MAX_CODE_BITS)) % SUBTABLE_ENTRIES];
}

/// The value of the symbol that `window` begins with: EXTEND of T.81 F.2.2.1.
SHARED int symbol_value(uint entry, uint window) {
  // Bits that begin with a zero stand for a negative number, in one's complement.
  const uint bits = window << symbol_code_length(entry);
  const int sign = (int)~bits >> 31;
  return (int)(((ulong)sign << 32 | bits) << symbol_size(entry) >> 32) - sign;
}

// ---- Scans

/// A restart interval of an unstuffed scan, in bytes from the start of the scan.
struct Interval {
  uint begin;
  uint end;
  uint padding;     ///< Where the run of 00 and FF at its end begins, which may be data or not.
  uint first_chunk; ///< On the device route.
};

/// Zeros after an unstuffed scan: enough to read a block that begins at its end, whatever its bits.
enum { SCAN_PADDING = MAX_BLOCK_BYTES + 32 };

/// The kernels read a scan as 32-bit words with their bytes swapped: byte n is at n ^ SWAPPED.
enum { IN_ORDER = 0, SWAPPED = 3 };

// Spare bytes lie between an interval's last block and the next marker; 00 and FF are padding and
// do not count. Some cameras leave a few by habit. But a corrupt code can also make the blocks end
// early, and the data that is left over is then often the only sign of it. Three things tell that
// from a habit: there is more of it, the bits ahead of it are not padding, or it is at one restart
// marker only.
enum { MAX_SPARE_BYTES = 32, MIN_INTERVALS_TO_SHOW_A_HABIT = 8 };

/// Counts the spare bytes among a scan's bytes `from` to `to`, up to one more than the most.
SHARED uint count_spare_bytes(GLOBAL const uchar* scan, uint order, uint from, uint to) {
  uint spare = 0;
  for (uint at = from; at < to && spare <= MAX_SPARE_BYTES; ++at) {
    if (scan[at ^ order] != 0x00 && scan[at ^ order] != 0xFF) ++spare;
  }
  return spare;
}

SHARED bool too_many_spare_bytes(GLOBAL const uchar* scan, uint order, uint from, uint to) {
  return count_spare_bytes(scan, order, from, to) > MAX_SPARE_BYTES;
}

/// Whether `spare` bytes after blocks that end at bit `end` are leftover data. An encoder fills the
/// last byte of its blocks with one bits (T.81 F.1.2.3) before it writes anything else.
SHARED bool is_leftover_data(GLOBAL const uchar* scan, uint order, uint end, uint spare) {
  if (spare == 0) return false;
  const uint fill = end % 8 == 0 ? 0 : 0xFFU >> end % 8;
  return spare > MAX_SPARE_BYTES || (scan[end / 8 ^ order] & fill) != fill;
}

/// Where the IDCT kernel finds a block. The entries are in the order of the scan.
struct BlockEntry {
  /// Of its AC coefficients: in bits of the scan or, with CPU Huffman, in tokens. Zero if it has
  /// none, since the scan ended before it.
  uint offset;
  int dc; ///< Quantised; only the low 16 bits count.
};

// The CPU Huffman route packs each AC coefficient in a 16-bit token: the zeros before it in the top
// four bits, and below them its value plus TOKEN_BIAS. A block ends at coefficient 63 or at
// END_TOKEN. Between blocks lies a token that the kernels do not read.
enum { TOKEN_RUN_SHIFT = 12, TOKEN_BIAS = 1 << MAX_VALUE_BITS, END_TOKEN = 0 };

enum { CHUNK_RECORD_BYTES = 32, MAX_CHUNK_BITS = 8192 };

/// What the kernels found wrong with a picture. All is zero if they found nothing.
struct Faults {
  // With either of these, the picture goes to libjpeg-turbo.
  uint scan;
  uint range;

  uint concealed;   ///< The damage that the kernels have decoded as libjpeg-turbo does.
  uint lost_blocks; ///< At the end of a scan that is cut short. They come out grey.
};

/// The bits of Faults::concealed.
enum { ENDS_EARLY = 1, LACKS_INTERVALS = 2, RUN_PAST_BLOCK = 4 };

// ---- Pictures

enum {
  // One work-item's coefficients in local memory. The 16 spare bytes put the rows of neighbouring
  // work-items in different banks.
  BLOCK_STRIDE_BYTES = 144,
  PAIR_STRIDE_BYTES = BLOCK_STRIDE_BYTES + BLOCK_COEFFICIENTS, // With room for a block's samples.
  // The most that the magnitudes of a block's dequantised coefficients may add up to. Eight-bit
  // samples cannot give more, and up to it the IDCT cannot overflow.
  MAX_BLOCK_ENERGY = 16384,

  STRIP_PIXELS = 16,   ///< What the output kernels convert in one step.
  TARGET_BUFFERS = 16, ///< How many buffers one launch of them can write.
};

struct Component {
  ulong plane; ///< In scratch.
  uint pitch;
  uint width; ///< In samples, without the padding to whole blocks.
  uint height;
  uint block_size; ///< 8, or less if the picture is scaled.

  uint window_x; ///< The blocks that the output needs.
  uint window_y;
  uint window_columns;
  uint window_blocks;

  uint mcu_columns; ///< Its blocks in an MCU: Hi and Vi of T.81.
  uint mcu_rows;
  uint first_place; ///< Of its first block, among the MCU's.
  uint table_pair;

  uint expand_x; ///< Pixels that one sample covers.
  uint expand_y;
  uint smooth; ///< Whether upsampling interpolates.
  /// Added to the 16 bits that a long AC code begins, it gives the code's entry in the tables.
  uint long_ac_codes;
  uint overflows_as_x86; ///< Whether idct_overflow.cl may take a block that is out of range.
  uint unused;           ///< The kernels load what follows 16 bytes at a time.

  /// By zigzag position: the coefficient's byte offset in its block << 16 | its quantiser.
  uint dequantizers[BLOCK_COEFFICIENTS];
};

/// Where a rectangle of one output plane goes.
struct Target {
  ulong offset; ///< Of the rectangle's first pixel.
  ulong pitch;
  uint buffer; ///< Which of the launch's TARGET_BUFFERS.
  uint x;
  uint y;
  uint width;
  uint height;
  uint unused;
};

/// sample * gain + offset, in 16.16 fixed point with the rounding in the offset.
struct Levels {
  int gain;
  int offset;
};

/// Takes samples to the output's range and, for RGB, its colours. 16.16 fixed point.
struct Conversion {
  struct Levels luma;
  struct Levels chroma; ///< For planar output.
  int cr_to_red;
  int cb_to_green;
  int cr_to_green;
  int cb_to_blue;
};

// JFIF's weights of R, G and B in Y, Cb and Cr, in 16.16 fixed point.
enum {
  RED_IN_Y = 19595,
  GREEN_IN_Y = 38470,
  BLUE_IN_Y = 7471,
  RED_IN_CB = -11059,
  GREEN_IN_CB = -21709,
  BLUE_IN_CB = 32768,
  RED_IN_CR = 32768,
  GREEN_IN_CR = -27439,
  BLUE_IN_CR = -5329,
  CHROMA_ZERO = 128,
  // Added to the weighted sum over four pixels, ahead of a shift by 18.
  CHROMA_SUM_OFFSET = (CHROMA_ZERO << 18) + (1 << 17) - 1,
};

/// A frame or one of its two fields, at one scale. Pictures of further scales share the scan, the
/// entries and the faults of the first, and only that one has chunks.
struct Picture {
  ulong tables;    ///< In input.
  ulong intervals; ///< In input.
  ulong scan;      ///< In input: the unstuffed scan or, on the host route, the tokens.
  ulong entries;   ///< In index or, on the host route, in input.
  ulong chunks;    ///< In index.
  ulong notes;     ///< In scratch.
  ulong faults;    ///< In input.

  ulong stuffed_scan; ///< In scratch.
  uint stuffed_bytes; ///< Zero unless the device is to unstuff the scan.
  /// Whether the scan's data stops at its end for libjpeg-turbo too. Only then do the kernels know
  /// which pixels libjpeg-turbo gives for a scan with too few blocks.
  uint may_end_early;

  uint width; ///< In pixels, scaled.
  uint height;
  uint component_count;
  uint rgb_coded;
  uint mcus_in_row;
  uint blocks_in_mcu;
  uint blocks_in_interval;
  uint block_count;

  uint interval_count; ///< Those that the scan has, if it is cut short.
  uint chunk_count;    ///< Until the scan is unstuffed, the most that it can have.
  uint chunk_bits;
  uint run_up_bits;
  uint note_shift; ///< No block is shorter than 1 << this many bits.

  uint pair_count;
  uint place_pairs;      ///< Two bits for each place in the MCU: its table pair.
  uint place_components; ///< Likewise, its component.
  uint period;           ///< The places after which the table pairs repeat.
  uint flat_length;      ///< Bits in one period of empty blocks; zero if that is over 32.
  uint flat_bits;        ///< The first 32 bits of a run of such periods.
  uint spare_restarts;   ///< The gather counts here the restart markers that follow spare bytes.

  uint first_component; ///< That iqzz_idct transforms: 1 if luma_to_rgb sees to luma.
  uint unused;
  struct Component components[MAX_COMPONENTS];
};

/// What a colour kernel makes of a Picture: an output, or the source of a Resize.
struct Rendering {
  ulong picture;   ///< In input.
  uint keeps_luma; ///< Whether luma_to_rgb must leave luma's plane for other renderings.
  uint unused;
  struct Conversion conversion;
  struct Target targets[MAX_COMPONENTS]; ///< Those that the format lacks have no rows.
};

/// The two bits of `place` in Picture::place_pairs or Picture::place_components.
SHARED uint at_place(uint packed, uint place) {
  return packed >> 2 * place & 3;
}

SHARED uint next_place(uint place, uint places) {
  return place + 1 == places ? 0 : place + 1;
}

// ---- Resizes

enum {
  WEIGHT_BITS = 22,                     ///< The fractional bits of a tap's weight, as in Pillow.
  WEIGHT_HALF = 1 << (WEIGHT_BITS - 1), ///< What a weighted sum starts from, so that it rounds.

  QUAD_PIXELS = 4,
  RESIZE_OVERREAD_BYTES = 16, ///< The last quad of a rendering may end this far past it.
  ACROSS_ROWS = 4,            ///< That a work-item of resize_across takes.

  BYTE_VALUES = 256, ///< The entries for each channel in a table of samples.
  ALPHA_CHANNEL = 3,
};

/// The taps of one resized sample: in quads of the source across, and in its rows down.
struct TapRun {
  uint first;
  uint count;
};

/// Offsets in input. The weights are those of every sample's first step, then of every sample's
/// second, and so on, so that neighbouring work-items read neighbouring words.
struct TapTable {
  ulong runs;
  ulong weights;
};

/// One plane of an output, or all three of planar RGB, from a plane of a Rendering. Only the
/// offset, pitch, buffer and size of its Targets count.
struct Resize {
  struct Target source;  ///< What is transposed.
  struct Target upright; ///< What is resized across. It begins at a whole quad of its rows.
  ulong narrowed;        ///< In scratch: the result of that, at its columns of the output.
  struct TapTable across;
  struct TapTable down;
  ulong sample_table; ///< In input: that of the plane's first channel, unless samples are bytes.
  struct Target targets[MAX_COMPONENTS];

  uint transposes;
  uint narrowed_pitch;
  uint picture_x; ///< Where the picture lies in the output. The rest is padding.
  uint picture_y;
  uint picture_width;
  uint picture_height;
  uint padding[MAX_COMPONENTS];
  uint sample_bytes;
  uint stored_channels; ///< In a pixel of each target: 1 for planar RGB, and 4 with alpha.
  uint blue_first;
};

#ifndef __OPENCL_C_VERSION__
} // namespace mjpegcl::layout
#endif
#undef SHARED
#undef GLOBAL
#endif
