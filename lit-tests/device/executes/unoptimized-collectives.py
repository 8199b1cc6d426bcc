# RUN: python3 %s
"""At -O0 a scope or a group operation reaches the builtin as a value that is only known when the kernel runs."""

from arithmetic import KINDS, arithmetic_case
from collectives import Case, check_all, one_member, spirv, value_of_n
from values import FLOAT, LONG, UINT

WRAPPERS = f"""
{spirv(LONG, "GroupSMax", "int", "int", LONG)}
{spirv(FLOAT, "GroupBroadcast", "int", FLOAT, UINT)}
long largest(int scope, int operation, long x) {{ return __spirv_GroupSMax(scope, operation, x); }}
float broadcast(int scope, float x, uint id) {{ return __spirv_GroupBroadcast(scope, x, id); }}
"""

cases = [arithmetic_case("sub_group_non_uniform_reduce_add(x)", FLOAT, "add", "reduce", diverges=True)]
for scope in [2, 3]:
    details = {"declaration": WRAPPERS, "spans_work_group": scope == 2}
    for operation, kind in enumerate(KINDS):
        cases.append(arithmetic_case(f"largest({scope}, {operation}, x)", LONG, "max", kind, **details))
    call = f"broadcast({scope}, x, n)"
    cases.append(Case(call, FLOAT, value_of_n, operands=one_member, shapes=[(77,)], **details))
check_all(cases, level="-O0")
