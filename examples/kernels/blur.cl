// A three-point blur through local memory, and a kernel that never asks where it is.

static float clamped(global const float *row, long index, int length) {
  return row[index < 0 ? 0 : index >= length ? length - 1 : index];
}

// Reads the global offset, by way of the global id.
__attribute__((noinline)) long position(void) { return get_global_id(0); }

// `tile` has room for the work-group and one element on either side.
kernel void blur(global const float *in, global float *out, local float *tile, int length) {
  long at = position();
  size_t slot = get_local_id(0) + 1;
  tile[slot] = clamped(in, at, length);
  if (slot == 1)
    tile[0] = clamped(in, at - 1, length);
  if (slot == get_local_size(0))
    tile[slot + 1] = clamped(in, at + 1, length);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (at < length)
    out[at] = (tile[slot - 1] + 2 * tile[slot] + tile[slot + 1]) * 0.25f;
}

kernel void clear_groups(global float *sums) { sums[get_group_id(0)] = 0; }
