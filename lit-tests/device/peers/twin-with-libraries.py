# RUN: python3 %s
"""A twin keeps its offset in a kernel that also has math, a local buffer, a reduction and an atomic."""

from checks import Checks
from comparison import Comparison
from opencl import Local, pocl
from values import UINT, Buffer

SOURCE = """
__attribute__((noinline)) uint position(void) { return get_global_id(0); }

kernel void sum(global uint *out, local uint *stage) {
    global uint *total = out, *mirrored = out + 1;
    stage[get_local_id(0)] = max(position(), 1010u);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint value = stage[get_local_size(0) - 1 - get_local_id(0)];
    mirrored[get_global_id(0) - get_global_offset(0)] = value;
#ifdef PEER
    // PoCL has no collectives.
    uint sum = 0;
    for (size_t i = 0; i < get_local_size(0); i++) sum += stage[i];
#else
    uint sum = work_group_reduce_add(value);
#endif
    if (get_local_id(0) == 0) {
        atomic_add(total, sum);
    }
}
"""
GROUPS, SIZE = 3, 70

checks = Checks()
comparison = Comparison(checks, SOURCE, pocl())
for offset in [None, (1000,)]:
    out = Buffer(UINT, [0] * (1 + GROUPS * SIZE))
    comparison.run(f"sum from {offset}", "sum", (GROUPS,), (SIZE,), out, Local(16, 4 * SIZE), offset=offset)
checks.finish()
