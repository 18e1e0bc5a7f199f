// Helpers for all stages. The host puts layout.h and this file ahead of the others.
//
// No kernel returns ahead of a barrier, even where all of a work-group would: PoCL miscompiles it.

typedef struct BlockEntry BlockEntry;
typedef struct Component Component;
typedef struct Conversion Conversion;
typedef struct Faults Faults;
typedef struct Interval Interval;
typedef struct Levels Levels;
typedef struct Picture Picture;
typedef struct Rendering Rendering;
typedef struct Target Target;

#ifndef INLINE
#define INLINE static inline __attribute__((always_inline))
#endif

#if REGISTERS_CAPPED // NVIDIA's compiler ignores the cap for a kernel that states its size.
#define WORK_GROUP(size)
#else
#define WORK_GROUP(size) __attribute__((reqd_work_group_size(size, 1, 1)))
#endif

/// The `Type` at a byte offset in a buffer.
#define AT(Type, buffer, offset) ((global Type*)((buffer) + (offset)))

/// Words from four scalars or vectors of bytes, the first lowest. GPUs multiply and add in one
/// step.
#define PACK_BYTES(a, b, c, d) ((a) + (b) * (1U << 8) + (c) * (1U << 16) + (d) * (1U << 24))

INLINE uint divide_up(uint value, uint divisor) {
  return (value + divisor - 1) / divisor;
}

/// Divides a coordinate below 65536 by a sampling factor, 1 to 4, without a division's cost.
INLINE uint divide_by_factor(uint value, uint factor) {
  return factor == 3 ? value * 43691 >> 17 : value >> (factor >> 1);
}

INLINE uint or_lanes(int8 bits) {
  const int4 four = bits.lo | bits.hi;
  return four.x | four.y | four.z | four.w;
}

/// The work-group copies `count` words, a multiple of four. A barrier must follow.
INLINE void copy_to_local(local uint4* to, global const uint* from, uint count) {
  for (uint at = get_local_id(0); at < count / 4; at += get_local_size(0)) {
    to[at] = ((global const uint4*)from)[at];
  }
}
