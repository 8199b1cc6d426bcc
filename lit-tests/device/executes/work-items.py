# RUN: python3 %s
"""Every query of a work-item and its sub-group, in a kernel and in its twin at an offset."""

import ctypes
import itertools
import math

from checks import Checks
from simulator.program import LANES, Program, three
from values import ULONG, Buffer

# OpenCL C's name, and SPIR-V's.
AXIS_QUERIES = {
    "global_id": "GlobalInvocationId",
    "local_id": "LocalInvocationId",
    "group_id": "WorkgroupId",
    "local_size": "WorkgroupSize",
    "enqueued_local_size": "EnqueuedWorkgroupSize",
    "global_size": "GlobalSize",
    "num_groups": "NumWorkgroups",
    "global_offset": "GlobalOffset",
}
LINEAR_QUERIES = {"global_linear_id": "GlobalLinearId", "local_linear_id": "LocalInvocationIndex"}
SUB_GROUP_QUERIES = {
    "sub_group_id": "SubgroupId",
    "sub_group_local_id": "SubgroupLocalInvocationId",
    "sub_group_size": "SubgroupSize",
    "max_sub_group_size": "SubgroupMaxSize",
    "num_sub_groups": "NumSubgroups",
    "enqueued_num_sub_groups": "NumEnqueuedSubgroups",
}
GRIDS = [((3,), (64,)), ((2,), (77,)), ((2, 3), (7, 11)), ((2, 1, 2), (3, 5, 3))]


def answers(groups, size, offset, group, local, lanes):
    """By OpenCL C's name. A fourth axis is outside the grid."""
    in_grid = [group[axis] * size[axis] + local[axis] for axis in range(3)]
    global_size = [groups[axis] * size[axis] for axis in range(3)]
    linear = (local[2] * size[1] + local[1]) * size[0] + local[0]
    count = math.prod(size)
    return {
        "global_id": [*(in_grid[axis] + offset[axis] for axis in range(3)), 0],
        "local_id": [*local, 0],
        "group_id": [*group, 0],
        "local_size": [*size, 1],
        "enqueued_local_size": [*size, 1],
        "global_size": [*global_size, 1],
        "num_groups": [*groups, 1],
        "global_offset": [*offset, 0],
        "global_linear_id": (in_grid[2] * global_size[1] + in_grid[1]) * global_size[0] + in_grid[0],
        "local_linear_id": linear,
        "sub_group_id": linear // lanes,
        "sub_group_local_id": linear % lanes,
        "sub_group_size": min(lanes, count - linear // lanes * lanes),
        # In a group that is smaller than the hardware's, either size is allowed.
        "max_sub_group_size": lanes if count >= lanes else None,
        "num_sub_groups": math.ceil(count / lanes),
        "enqueued_num_sub_groups": math.ceil(count / lanes),
    }


def positions(sizes):
    return [position[::-1] for position in itertools.product(*map(range, reversed(sizes)))]


declarations, queries = [], []
for name, spirv_name in AXIS_QUERIES.items():
    declarations.append(f"OVERLOADED size_t __spirv_BuiltIn{spirv_name}(int);")
    for axis in range(4):
        calls = [f"get_{name}({axis})", f"get_{name}(zero + {axis})", f"__spirv_BuiltIn{spirv_name}({axis})"]
        queries += [(call, name, axis) for call in calls]
for name, spirv_name in (LINEAR_QUERIES | SUB_GROUP_QUERIES).items():
    declarations.append(
        f"OVERLOADED {'size_t' if name in LINEAR_QUERIES else 'uint'} __spirv_BuiltIn{spirv_name}(void);"
    )
    queries += [(call, name, None) for call in [f"get_{name}()", f"__spirv_BuiltIn{spirv_name}()"]]
stores = "".join(f"results[{row} * count + INDEX] = {query[0]};\n" for row, query in enumerate(queries))
source = "\n".join([*declarations, f"kernel void ask(global ulong *results, uint count, uint zero) {{{stores}}}"])

checks = Checks()
for gpu in LANES:
    program = Program(source, gpu)
    for (groups, size), offset in itertools.product(GRIDS, [(0, 0, 0), (5, 4_000_000_000, 7)]):
        expected = [
            answers(three(groups), three(size), offset, group, local, program.lanes)
            for group in positions(three(groups))
            for local in positions(three(size))
        ]
        count = len(expected)
        results = Buffer.unwritten(ULONG, len(queries) * count)
        arguments = [results, ctypes.c_uint32(count), ctypes.c_uint32(0)]
        if any(offset):
            program.launch("ask_with_offset", groups, size, *arguments, (ctypes.c_uint32 * 3)(*offset))
        else:
            program.launch("ask", groups, size, *arguments)
        rows = results.read()
        for row, (call, name, axis) in enumerate(queries):
            wanted = [item[name] if axis is None else item[name][axis] for item in expected]
            what = f"{call} on {gpu} in groups of {size} from {offset}"
            checks.compare(what, rows[row * count : (row + 1) * count], wanted)
checks.finish()
