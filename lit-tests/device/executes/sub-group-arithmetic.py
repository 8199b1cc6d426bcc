# RUN: python3 %s
"""A whole sub-group reduces and scans, for each type."""

from arithmetic import KINDS, arithmetic_case
from collectives import check_all, on_one_gpu_each
from values import INT, SCALARS


def cases_for(type_):
    return [
        arithmetic_case(f"sub_group_{kind}_{name}(x)", type_, name, kind)
        for kind in KINDS
        for name in ["add", "min", "max"]
    ]


check_all(cases_for(INT) + on_one_gpu_each([case for type_ in SCALARS if type_ != INT for case in cases_for(type_)]))
