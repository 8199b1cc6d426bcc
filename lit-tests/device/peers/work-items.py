# RUN: python3 %s
"""Every query of a work-item, in a kernel and in its twin at an offset."""

import itertools
import math

from checks import Checks
from comparison import Comparison, Row, Table
from opencl import pocl
from values import UINT, ULONG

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
GRIDS = [((3,), (40,)), ((2, 3), (7, 3)), ((2, 3, 2), (3, 2, 2))]
OFFSET = (5, 4_000_000_000, 7)

# `a` is zero, which the compiler cannot know. A fourth axis is outside the grid.
table, source = Table("ask", ULONG, [UINT]), ""
for name, spirv_name in AXIS_QUERIES.items():
    source += f"OVERLOADED size_t __spirv_BuiltIn{spirv_name}(int);\n"
    for axis in range(4):
        call = f"get_{name}({axis})"
        # PoCL cannot link an axis that is no constant. Outside the grid it gives a size of 0, and the specification 1.
        stand_in = "1" if axis == 3 and name.endswith(("size", "groups")) else call
        calls = [call, f"get_{name}(a + {axis})", f"__spirv_BuiltIn{spirv_name}({axis})"]
        table.rows += [Row(each, stand_in=stand_in) for each in calls]
for name, spirv_name in LINEAR_QUERIES.items():
    source += f"OVERLOADED size_t __spirv_BuiltIn{spirv_name}(void);\n"
    table.rows += [Row(f"get_{name}()"), Row(f"__spirv_BuiltIn{spirv_name}()", stand_in=f"get_{name}()")]

checks = Checks()
comparison = Comparison(checks, source + str(table), pocl())
for (groups, size), offset in itertools.product(GRIDS, [None, OFFSET]):
    comparison.run_table(table, groups, size, [0] * math.prod(groups + size), offset=offset and offset[: len(size)])
checks.finish()
