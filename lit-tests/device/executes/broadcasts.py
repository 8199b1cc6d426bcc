# RUN: python3 %s
"""One work-item's value goes to its sub-group or work-group, in OpenCL C and SPIR-V."""

from collectives import Case, check_all, for_all, on_one_gpu_each, one_member, spirv, value_of_n
from values import CHAR, DOUBLE, FLOAT, FLOATS, HALF, INT, LONG, SCALARS, UINT, ULONG, USHORT

X, Y = "n % get_local_size(0)", "n / get_local_size(0) % get_local_size(1)"
Z = "n / get_local_size(0) / get_local_size(1)"
SHAPES = {1: [(128,), (77,), (1,)], 2: [(7, 11), (64, 2)], 3: [(3, 5, 3), (4, 3, 9)]}
VECTORS = [CHAR.vector(3), USHORT.vector(8), HALF.vector(2), FLOAT.vector(3), INT.vector(16), DOUBLE.vector(4)]


def broadcast(call, type_, **details):
    return Case(call, type_, value_of_n, operands=one_member, **details)


def first_value(team):
    return for_all(team.x[team.ids[0]], team)


def sub_group_cases(type_):
    cases = [
        broadcast("sub_group_broadcast(x, n)", type_),
        broadcast("sub_group_non_uniform_broadcast(x, n)", type_, diverges=True),
        broadcast(
            "__spirv_GroupBroadcast(3, x, n)", type_, declaration=spirv(type_, "GroupBroadcast", INT, type_, UINT)
        ),
    ]
    declaration = spirv(type_, "GroupNonUniformBroadcast", INT, type_, UINT)
    cases.append(broadcast("__spirv_GroupNonUniformBroadcast(3, x, n)", type_, diverges=True, declaration=declaration))
    declaration = spirv(type_, "GroupNonUniformBroadcastFirst", INT, type_)
    call = "__spirv_GroupNonUniformBroadcastFirst(3, x)"
    cases.append(Case(call, type_, first_value, diverges=True, declaration=declaration))
    if type_.length == 1:
        cases.append(Case("sub_group_broadcast_first(x)", type_, first_value, diverges=True))
    return cases


def work_group_cases(type_):
    cases = []
    for dimensions, shapes in SHAPES.items():
        ids = ", ".join([X, Y, Z][:dimensions])
        details = {"spans_work_group": True, "shapes": shapes}
        if type_.length == 1:
            cases.append(broadcast(f"work_group_broadcast(x, {ids})", type_, **details))
        id_type = ULONG.vector(dimensions)
        declaration = spirv(type_, "GroupBroadcast", INT, type_, id_type)
        call = f"__spirv_GroupBroadcast(2, x, ({id_type})({ids}))"
        cases.append(broadcast(call, type_, declaration=declaration, **details))
    return cases


others = [case for type_ in SCALARS + VECTORS if type_ != LONG for case in sub_group_cases(type_)]
others += [case for type_ in [INT, UINT, ULONG, *FLOATS, DOUBLE.vector(4)] for case in work_group_cases(type_)]
check_all(sub_group_cases(LONG) + work_group_cases(LONG) + on_one_gpu_each(others))
