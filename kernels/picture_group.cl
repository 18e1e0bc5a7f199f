// Helpers for the kernels in which one work-group of PICTURE_GROUP work-items takes a picture.

/// The neighbouring chunks, or intervals, that one work-item takes.
typedef struct {
  uint first;
  uint end;
} Share;

INLINE uint share_length(uint count) {
  return divide_up(count, PICTURE_GROUP);
}

INLINE Share own_share(uint count) {
  const uint first = min((uint)get_local_id(0) * share_length(count), count);
  const Share share = {first, min(first + share_length(count), count)};
  return share;
}

/// The sum of `own` over the work-items before this one. All of the work-group must call it.
/// Afterwards the last of `totals` is the sum over all of them, until the next barrier.
INLINE uint4 sum_before(uint4 own, local uint4* totals) {
  const uint item = get_local_id(0);
  uint4 through_own = totals[item] = own;
  for (uint distance = 1; distance < PICTURE_GROUP; distance *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= distance) through_own += totals[item - distance];
    barrier(CLK_LOCAL_MEM_FENCE);
    totals[item] = through_own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return through_own - own;
}
