# RUN: python3 %s
"""A twin keeps its offset in a kernel that also has math, a local buffer, a reduction and an atomic."""

import ctypes

from checks import Checks
from simulator.program import LANES, Program
from values import UINT, Buffer

SOURCE = """
__attribute__((noinline)) uint position(void) { return get_global_id(0); }

kernel void sum(global uint *total, global uint *mirrored, local uint *stage) {
    stage[get_local_id(0)] = max(position(), 1010u);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint value = stage[get_local_size(0) - 1 - get_local_id(0)];
    mirrored[get_global_id(0) - get_global_offset(0)] = value;
    uint sum = work_group_reduce_add(value);
    if (get_local_id(0) == 0) {
        atomic_add(total, sum);
    }
}
"""
GROUPS, SIZE = 3, 70

checks = Checks()
for gpu in LANES:
    program = Program(SOURCE, gpu)
    for kernel, offset in [("sum", 0), ("sum_with_offset", 1000)]:
        total, mirrored = Buffer(UINT, [0]), Buffer.unwritten(UINT, GROUPS * SIZE)
        stage_offset = ctypes.c_uint32(16)
        program.launch(kernel, (GROUPS,), (SIZE,), total, mirrored, stage_offset, (ctypes.c_uint32 * 3)(offset, 0, 0))
        ids = [offset + group * SIZE + local for group in range(GROUPS) for local in reversed(range(SIZE))]
        expected = [max(each, 1010) for each in ids]
        checks.compare(f"{kernel} on {gpu}", mirrored.read() + total.read(), [*expected, sum(expected)])
checks.finish()
