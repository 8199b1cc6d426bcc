# RUN: python3 %s
"""The lanes that a branch leaves active reduce and scan, as a whole and in clusters."""

import itertools

from arithmetic import KINDS, arithmetic_case, names_for
from collectives import check_all, on_one_gpu_each
from values import INT, SCALARS


def whole(type_, name, kind):
    return arithmetic_case(f"sub_group_non_uniform_{kind}_{name}(x)", type_, name, kind, diverges=True)


def clustered(type_, name, size, **details):
    call = f"sub_group_clustered_reduce_{name}(x, {size})"
    return arithmetic_case(call, type_, name, "reduce", cluster=size, diverges=True, **details)


cases = [whole(INT, "add", kind) for kind in KINDS]
cases += [clustered(INT, "add", size) for size in [1, 2, 4, 8, 16, 32]]
cases.append(clustered(INT, "add", 64, gpus=["gfx90a"]))

pairs = [(type_, name) for type_ in SCALARS for name in names_for(type_)]
pairs += [(INT, name) for name in ["logical_and", "logical_or", "logical_xor"]]
others = []
# The exclusive scan shows the identity, so each pair has it, and one of the rest in turn.
for (type_, name), other in zip(pairs, itertools.cycle(["reduce", "scan_inclusive", 4, 16, "reduce"])):
    others.append(whole(type_, name, "scan_exclusive"))
    others.append(whole(type_, name, other) if other in KINDS else clustered(type_, name, other))
check_all(cases + on_one_gpu_each(others))
