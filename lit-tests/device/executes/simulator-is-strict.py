# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""The simulator joins lanes as a GPU does and catches what a GPU leaves undefined, so the other tests can fail."""

import ctypes

from checks import Checks
from simulator.program import LaunchError, Program
from values import UINT, Buffer

SOURCE = """
#define LANE get_local_id(0)
#define SHUFFLE(members, source) __nvvm_shfl_sync_idx_i32(members, LANE, source, 31)

kernel void mask_names_absent_lane(global uint *out) { out[LANE] = SHUFFLE(-1, 0); }
kernel void mask_names_inactive_lane(global uint *out) { if (LANE < 4) out[LANE] = SHUFFLE(0xff, 0); }
kernel void mask_lacks_caller(global uint *out) { out[LANE] = SHUFFLE(1, 0); }
kernel void barrier_is_skipped(global uint *out) { if (LANE < 32) barrier(CLK_LOCAL_MEM_FENCE); }

kernel void source_is_not_in_mask(global uint *out) { out[LANE] = SHUFFLE(LANE < 4 ? 0x0f : 0xf0, 1); }

kernel void barrier_is_missing(global uint *out) {
    volatile local uint words[2];
    if (LANE % 32 == 0) words[LANE / 32] = 7;
    out[LANE] = words[1 - LANE / 32];
}

__attribute__((noinline)) static uint active(void) { return __nvvm_activemask(); }

kernel void lanes_join(global uint *out, uint rounds) {
    for (uint round = 0; round < rounds; round++) {
        global uint *masks = out + 12 * round + LANE;
        masks[0] = active();
        if (LANE > round) masks[4] = active();
    }
    for (uint round = 0; round <= LANE; round++) out[24 + LANE] = active();
    out[28 + LANE] = active();
}
"""

checks = Checks()
program = Program(SOURCE, "sm_80")


def launch(kernel, size, *arguments):
    out = Buffer(UINT, [0] * 64)
    try:
        program.launch(kernel, (1,), (size,), out, *arguments)
    except LaunchError as error:
        return str(error)
    return out.read()


for kernel, size, complaint in [
    ("mask_names_absent_lane", 20, "names lane 20, which does not arrive"),
    ("mask_names_inactive_lane", 32, "names lane 4, which does not arrive"),
    ("mask_lacks_caller", 2, "lane 1 is not in its own mask"),
    ("barrier_is_skipped", 64, "do not reach the same barrier"),
]:
    checks.compare(kernel, [launch(kernel, size)], [complaint], lambda result, wanted: wanted in result)

is_lane_one = [value == 1 for value in launch("source_is_not_in_mask", 8)[:8]]
checks.compare("source_is_not_in_mask", is_lane_one, [True] * 4 + [False] * 4)
checks.compare("barrier_is_missing", [launch("barrier_is_missing", 64) == [7] * 64], [False])

first_round = [15] * 4 + [0, 14, 14, 14] + [0] * 4
second_round = [15] * 4 + [0, 0, 12, 12] + [0] * 4
expected = first_round + second_round + [15, 14, 12, 8] + [15] * 4
checks.compare("lanes_join", launch("lanes_join", 4, ctypes.c_uint32(2))[:32], expected)
checks.finish()
