// Small functions that NVIDIA's GPUs do in one or two instructions, which their compiler does not
// find by itself. Each has a plain body for all other devices. NVIDIA_SM is the compute capability,
// such as 90 for an H100, or zero.

/// The upper word of `high` and `low`, shifted left together by `count` modulo 32.
INLINE uint funnel_shift(uint high, uint low, uint count) {
#if NVIDIA_SM >= 35
  uint result;
  __asm__("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(count));
  return result;
#else
  return (uint)(upsample(high, low) << (count & 31) >> 32);
#endif
}

/// A word of four of the eight bytes of `low` and `high`. Each hexadecimal digit of `places` names
/// one.
INLINE uint pick_bytes(uint low, uint high, uint places) {
#if NVIDIA_SM > 0
  uint result;
  __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(places));
  return result;
#else
  const ulong4 bytes = (ulong4)upsample(high, low) >>
                       convert_ulong4(((uint4)places >> (uint4)(0, 4, 8, 12) & 7) * 8);
  const uint4 picked = convert_uint4(bytes) & UCHAR_MAX;
  return PACK_BYTES(picked.x, picked.y, picked.z, picked.w);
#endif
}

/// Whether a short cut that is open to this work-item is worth taking. That is so only if all
/// work-items that run in lockstep can take it, since otherwise the GPU runs both branches.
INLINE bool all_can_take(bool is_open) {
#if NVIDIA_SM >= 70
  uint all;
  __asm__ volatile("{ .reg .pred p; .reg .b32 lanes; activemask.b32 lanes; setp.ne.u32 p, %1, 0;"
                   "vote.sync.all.pred p, p, lanes; selp.u32 %0, 1, 0, p; }"
                   : "=r"(all)
                   : "r"((uint)is_open));
  return all;
#else
  return false;
#endif
}

INLINE uint add_magnitude(uint sum, int value) {
#if NVIDIA_SM > 0
  uint result;
  __asm__("sad.s32 %0, %1, 0, %2;" : "=r"(result) : "r"(value), "r"(sum));
  return result;
#else
  return sum + abs(value);
#endif
}

/// `sum`, plus each of the four `bytes` times the byte of `weights` at the same place.
INLINE int add_weighted_bytes(int sum, uint bytes, uint weights) {
#if NVIDIA_SM >= 61
  int result;
  __asm__("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(bytes), "r"(weights), "r"(sum));
  return result;
#else
#pragma unroll
  for (uint shift = 0; shift < 32; shift += 8) {
    sum += (bytes >> shift & 255) * (weights >> shift & 255);
  }
  return sum;
#endif
}

/// Asks for the line at `address`, and does not wait for it.
INLINE void fetch_early(global const void* address) {
#if NVIDIA_SM > 0
  __asm__ volatile("prefetch.global.L1 [%0];" : : "l"(address));
#endif
}

/// In this order, the two bounds are one instruction on newer GPUs. They have the value's `type`,
/// because Oclgrind gets min() and max() of a vector and a scalar wrong.
#define CLAMP_TO_BYTE(type, value) max(min((value), (type)UCHAR_MAX), (type)0)

/// Clamps four values to bytes, and packs them into a word with the first one lowest.
INLINE uint clamp_and_pack(int first, int second, int third, int fourth) {
#if NVIDIA_SM >= 75
  uint upper;
  uint all;
  __asm__("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(upper) : "r"(fourth), "r"(third));
  __asm__("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;"
          : "=r"(all)
          : "r"(second), "r"(first), "r"(upper));
  return all;
#else
  return PACK_BYTES(CLAMP_TO_BYTE(int, first), CLAMP_TO_BYTE(int, second),
                    CLAMP_TO_BYTE(int, third), CLAMP_TO_BYTE(int, fourth));
#endif
}

/// The same for eight words at once.
INLINE uint8 clamp_and_pack_8(int8 first, int8 second, int8 third, int8 fourth) {
#if CPU_DEVICE
  return PACK_BYTES(as_uint8(CLAMP_TO_BYTE(int8, first)), as_uint8(CLAMP_TO_BYTE(int8, second)),
                    as_uint8(CLAMP_TO_BYTE(int8, third)), as_uint8(CLAMP_TO_BYTE(int8, fourth)));
#else
#define LANE(s) clamp_and_pack(first.s, second.s, third.s, fourth.s)
  return (uint8)(LANE(s0), LANE(s1), LANE(s2), LANE(s3), LANE(s4), LANE(s5), LANE(s6), LANE(s7));
#undef LANE
#endif
}
