# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""Conversions to and from `half` on NVIDIA, in each rounding mode, against exact arithmetic."""

import functools
import itertools
from random import Random

from elementwise import Case, check_all
from rounding import MODES, hard_values, to_float, to_integer
from values import DOUBLE, FLOAT, HALF, INTEGERS, SCALARS

random = Random(1)
ARGUMENTS = {type_: [(value,) for value in hard_values(type_, random)] for type_ in SCALARS}
lengths = itertools.cycle([1, 1, 2, 1, 3, 1, 4])
cases = []


def add(call, result, source, reference, length):
    """`call` has the result's type as `{result}`, and the length of a vector as `{n}`."""
    call = call.format(result=result.vector(length), n=length if length > 1 else "")
    cases.append(Case(call, result.vector(length), [source.vector(length)], ARGUMENTS[source], reference))


for mode in [None, *MODES]:
    suffix = f"_{mode}" if mode else ""
    to_half = functools.partial(to_float, HALF, mode=mode or "rte")
    for source in SCALARS:
        add(f"convert_{{result}}{suffix}(a)", HALF, source, to_half, next(lengths))
    for source, length in itertools.product([FLOAT, DOUBLE], [1, 3]):
        add(f"(vstore_half{{n}}{suffix}(a, 0, (private half *)&out), out)", HALF, source, to_half, length)
    add(f"(vstorea_half{{n}}{suffix}(a, 0, (private half *)&out), out)", HALF, FLOAT, to_half, 4)
    for result in [FLOAT, DOUBLE]:
        add(f"convert_{{result}}{suffix}(a)", result, HALF, float, next(lengths))
    for result, saturation in itertools.product(INTEGERS, ["", "_sat"]):
        reference = functools.partial(to_integer, result, mode=mode or "rtz", saturates=bool(saturation))
        add(f"convert_{{result}}{saturation}{suffix}(a)", result, HALF, reference, next(lengths))
for name, length in [("vload", 1), ("vload", 3), ("vloada", 4)]:
    add(f"{name}_half{{n}}(0, (global half *)&as[i])", FLOAT, HALF, float, length)
check_all(cases, ["sm_80"])
