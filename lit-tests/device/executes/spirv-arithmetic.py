# RUN: python3 %s
"""SPIR-V's reductions and scans: `Group*` in both scopes, and `GroupNonUniform*`."""

import itertools

from arithmetic import KINDS, arithmetic_case, names_for, spirv_name
from collectives import check_all, on_one_gpu_each, spirv
from values import DOUBLE, FLOAT, HALF, INT, LONG, SHORT, UCHAR, UINT, ULONG

WORK_GROUP, SUB_GROUP = 2, 3
CLUSTERED_REDUCE = 3


def operand_type(type_, name):
    return "bool" if name.startswith("logical") else type_


def uniform(type_, name, kind, scope):
    builtin = "Group" + spirv_name(name, type_) + ("" if name in ["add", "min", "max"] else "KHR")
    operand = operand_type(type_, name)
    declaration = spirv(operand, builtin, INT, INT, operand)
    call = f"__spirv_{builtin}({scope}, {KINDS.index(kind)}, ({operand})x)"
    return arithmetic_case(call, type_, name, kind, declaration=declaration, spans_work_group=scope == WORK_GROUP)


def non_uniform(type_, name, kind, cluster):
    builtin = "GroupNonUniform" + spirv_name(name, type_)
    operand = operand_type(type_, name)
    if cluster:
        declaration = spirv(operand, builtin, INT, INT, operand, UINT)
        call = f"__spirv_{builtin}({SUB_GROUP}, {CLUSTERED_REDUCE}, ({operand})x, {cluster}u)"
    else:
        declaration = spirv(operand, builtin, INT, INT, operand)
        call = f"__spirv_{builtin}({SUB_GROUP}, {KINDS.index(kind)}, ({operand})x)"
    return arithmetic_case(call, type_, name, kind, cluster, declaration=declaration, diverges=True)


types = [UCHAR, SHORT, INT, UINT, LONG, ULONG, HALF, FLOAT, DOUBLE]
pairs = [(type_, name) for type_ in types for name in names_for(type_)]
pairs += 3 * [(INT, name) for name in ["logical_and", "logical_or", "logical_xor"]]
uniform_ways = itertools.cycle(itertools.product(KINDS, [WORK_GROUP, SUB_GROUP]))
non_uniform_ways = itertools.cycle([*((kind, None) for kind in KINDS), ("reduce", 2), ("reduce", 8)])
cases = []
for type_, name in pairs:
    cases += [uniform(type_, name, *next(uniform_ways)), non_uniform(type_, name, *next(non_uniform_ways))]
check_all(on_one_gpu_each(cases))
