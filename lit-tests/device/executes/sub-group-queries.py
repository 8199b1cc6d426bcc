# RUN: python3 %s
"""Every query of a sub-group, where the last is not full or the group has several axes, in a kernel and its twin."""

import ctypes
import math

from checks import Checks
from simulator.program import LANES, Program
from values import UINT, Buffer

# OpenCL C's name, and SPIR-V's.
QUERIES = {
    "sub_group_id": "SubgroupId",
    "sub_group_local_id": "SubgroupLocalInvocationId",
    "sub_group_size": "SubgroupSize",
    "max_sub_group_size": "SubgroupMaxSize",
    "num_sub_groups": "NumSubgroups",
    "enqueued_num_sub_groups": "NumEnqueuedSubgroups",
}
GRIDS = [((3,), (64,)), ((2,), (77,)), ((2, 3), (7, 11)), ((2, 1, 2), (3, 5, 3))]


def answers(linear, count, lanes):
    """By OpenCL C's name, for one of a group's `count` work-items."""
    return {
        "sub_group_id": linear // lanes,
        "sub_group_local_id": linear % lanes,
        "sub_group_size": min(lanes, count - linear // lanes * lanes),
        # In a group that is smaller than the hardware's, either size is allowed.
        "max_sub_group_size": lanes if count >= lanes else None,
        "num_sub_groups": math.ceil(count / lanes),
        "enqueued_num_sub_groups": math.ceil(count / lanes),
    }


declarations = "".join(f"OVERLOADED uint __spirv_BuiltIn{name}(void);" for name in QUERIES.values())
calls = [(call, name) for name, spirv in QUERIES.items() for call in [f"get_{name}()", f"__spirv_BuiltIn{spirv}()"]]
stores = "".join(f"results[{row} * count + INDEX] = {call};\n" for row, (call, _) in enumerate(calls))
source = f"""{declarations}
    kernel void ask(global uint *results, uint count) {{
        {stores}
        // Reading the offset gives the kernel a twin.
        results[{len(calls)} * count + INDEX] = get_global_offset(0);
    }}"""

checks = Checks()
for gpu in LANES:
    program = Program(source, gpu)
    for groups, size in GRIDS:
        items = math.prod(size)
        expected = [answers(linear, items, program.lanes) for linear in range(items)] * math.prod(groups)
        count = len(expected)
        for kernel in ["ask", "ask_with_offset"]:
            results = Buffer.unwritten(UINT, (len(calls) + 1) * count)
            program.launch(kernel, groups, size, results, ctypes.c_uint32(count), (ctypes.c_uint32 * 3)(5, 6, 7))
            rows = results.read()
            for row, (call, name) in enumerate(calls):
                what = f"{call} in {kernel} on {gpu} in groups of {size}"
                checks.compare(what, rows[row * count : (row + 1) * count], [item[name] for item in expected])
checks.finish()
