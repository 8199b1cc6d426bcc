# RUN: python3 %s
"""NVIDIA's math builtins, for `half`, `float` and `double`, are as near to a peer's as the bounds of error demand."""

import itertools
import math
import re
from random import Random

from c_math import BUILTINS, HALF_PRECISION, close, in_scope
from checks import Checks
from collectives import spirv
from comparison import Comparison, Row, Table
from elementwise import within
from opencl import pocl
from rounding import any_bits, largest_finite, to_float
from values import DOUBLE, FLOAT, HALF, INT

MARKS = [0, 1e-40, 1e-7, 0.5, 1, 1.5, 2, 3, 90, 720, 3e10, math.inf]
WHOLES = [0, 1, -1, 2, -2, 3, -3, 7, -140, 1000]
# The peer has errors of its own, within the same bounds.
CALLS = [(call.replace(", n", ", c"), 2 * ulps) for call, ulps, _ in BUILTINS]
CALLS += [(call, 0) for name in ["modf", "fract"] for call in [f"{name}(a, &out)", f"({name}(a, &out), out)"]]
CALLS += [("(remquo(a, b, &whole), REAL(whole % 128))", 0)]
# PoCL gives some zeros of these another sign than the specification does.
WRONG_ZEROS = ("sinpi", "cospi", "tanpi", "atanpi", "tgamma", "fract")
FORWARDED = ["exp", "sin", "cbrt"]
NATIVE = [f"native_{name}(a)" for name in ["exp", "exp2", "exp10", "log", "log2", "log10"]]
NATIVE += ["native_powr(a, b)", "native_divide(b, a)"]
# PoCL has no cl_khr_fp16, so there `half` is computed in `float`, and rounded.
ROUNDED = """
float rounded(float x) {
    ushort bits;
    vstore_half(x, 0, (half *)&bits);
    return vload_half(0, (half *)&bits);
}
"""


def arguments_for(type_, random):
    marks = [sign * to_float(type_, mark) for mark in [*MARKS, largest_finite(type_)] for sign in [1, -1]] + [math.nan]
    others = [to_float(type_, random.uniform(-scale, scale)) for scale in [1, 4, 30, 200] for _ in range(50)]
    others += [any_bits(type_, random) for _ in range(100)]
    pairs = [*itertools.product(marks, marks), *((a, random.choice(others)) for a in others)]
    random.shuffle(pairs)
    return *zip(*pairs, strict=True), random.choices(WHOLES, k=len(pairs))


def applies_for(call):
    if call.startswith("lgamma"):
        # OpenCL sets no bound, and near its zeros none holds.
        return lambda a, b, c: not -11 < a < 3
    if call.startswith("(lgamma_r"):
        # At a pole the sign must be 0, and PoCL's is not.
        return lambda a, b, c: a > 0 or a % 1 > 0
    return lambda a, b, c: True


def is_moderate(a, b, c):
    return 1.2 < a < 30 and abs(b) < 4


def matches_for(call, type_, ulps):
    return within(type_, max(ulps, 0.5)) if call.startswith(WRONG_ZEROS) else close(type_, ulps)


def table_for(type_):
    calls = CALLS + [(call, ulps) for call, ulps, _ in HALF_PRECISION if type_ == FLOAT]
    rows = [
        Row(in_scope(call, type_), matches_for(call, type_, ulps), applies=applies_for(call)) for call, ulps in calls
    ]
    rows.append(Row(f"isinf(({type_}2)(a, b)).y"))
    rows.append(Row(f"normalize(({type_}3)(a, 0, b)).x", close(type_, 10)))
    rows += [Row(f"__spirv_ocl_{name}(a)", close(type_, 8), f"{name}(a)") for name in FORWARDED]
    rows += [Row(f"{name}f(a)", close(type_, 8), f"{name}(a)") for name in FORWARDED if type_ == FLOAT]
    # OpenCL sets no bound for these. This one tells one function from another.
    rows += [Row(call, close(type_, 8192), applies=is_moderate) for call in NATIVE if type_ == FLOAT]
    return Table(f"math_{type_}", type_, [type_, type_, INT], rows, variables=f"{type_} out;")


def half_row(call, ulps):
    narrow = re.sub(r"\b[ab]\b", r"(half)\g<0>", call).replace("out", "narrow")
    # The peer's result is all but correctly rounded.
    return Row(
        in_scope(narrow, FLOAT),
        matches_for(call, HALF, min(ulps, 1)),
        f"rounded({in_scope(call, FLOAT)})",
        applies_for(call),
    )


halves = Table("math_half", FLOAT, [FLOAT, FLOAT, INT], list(itertools.starmap(half_row, CALLS)))
halves.variables = "float out;\n#ifndef PEER\nhalf narrow;\n#endif"
tables = {HALF: halves, FLOAT: table_for(FLOAT), DOUBLE: table_for(DOUBLE)}
declarations = "".join(spirv(type_, f"ocl_{name}", type_) for name in FORWARDED for type_ in [FLOAT, DOUBLE])
declarations += "".join(f"float {name}f(float);" for name in FORWARDED)

checks, random = Checks(), Random(1)
comparison = Comparison(
    checks, declarations + ROUNDED + "".join(map(str, tables.values())), pocl(), ["sm_80"], share=0.15
)
for type_, table in tables.items():
    comparison.run_elementwise(table, *arguments_for(type_, random), batch=32)
checks.finish()
