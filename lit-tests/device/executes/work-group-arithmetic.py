# RUN: python3 %s
"""A work-group reduces and scans, for each type, up to the largest size."""

from arithmetic import KINDS, arithmetic_case
from collectives import LARGEST_SHAPE, SHAPES, check_all, on_one_gpu_each
from values import FLOATS, INT, LONG, UINT, ULONG


def cases_for(type_, shapes):
    return [
        arithmetic_case(f"work_group_{kind}_{name}(x)", type_, name, kind, spans_work_group=True, shapes=shapes)
        for kind in KINDS
        for name in ["add", "min", "max"]
    ]


others = [case for type_ in [UINT, LONG, ULONG, *FLOATS] for case in cases_for(type_, SHAPES)]
check_all(cases_for(INT, [*SHAPES, LARGEST_SHAPE]) + on_one_gpu_each(others))
