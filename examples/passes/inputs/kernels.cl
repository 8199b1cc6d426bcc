// Convergent calls in loops, and pointers into each address space.
constant float WEIGHTS[4] = {0.125f, 0.375f, 0.375f, 0.125f};

static float share(local float *tile, size_t at, float value) {
  tile[at] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  return tile[at ^ 1];
}

kernel void reduce(global const float4 *restrict in, global float *out, global int *counter, constant int *size, int mode) {
  local float tile[64];
  float recent[4] = {0};
  size_t own = get_local_id(0);
  for (int row = 0; row < *size; row++) {
    float4 value = in[row * 48 + get_global_id(0)];
    switch (mode) {
    case 0: recent[row & 3] += value.x * WEIGHTS[row]; break;
    case 1: recent[mode] = dot(value, value.wzyx); break;
    case 5: atomic_inc(counter); break;
    }
  }
  float sum = share(tile, own, recent[own % 4]);
  for (uint stride = 32; stride > 0; stride /= 2) {
    if (own < stride)
      tile[own] += tile[own + stride] + sum;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (own == 0)
    out[get_group_id(0)] = tile[0];
}
