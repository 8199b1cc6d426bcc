# RUN: python3 %s
"""Floating-point numbers compare and are classified as a peer's are, in OpenCL C and SPIR-V."""

import itertools
import math

from checks import Checks
from collectives import spirv
from comparison import Comparison, Row, Table
from opencl import pocl
from values import DOUBLE, FLOAT, HALF, INT

# SPIR-V's name, and the call in OpenCL C.
TESTS = {
    "FOrdEqual": "isequal(a, b)",
    "FOrdNotEqual": "islessgreater(a, b)",
    "LessOrGreater": "islessgreater(a, b)",
    "FOrdGreaterThan": "isgreater(a, b)",
    "FOrdGreaterThanEqual": "isgreaterequal(a, b)",
    "FOrdLessThan": "isless(a, b)",
    "FOrdLessThanEqual": "islessequal(a, b)",
    "Ordered": "isordered(a, b)",
    "FUnordEqual": "!islessgreater(a, b)",
    "FUnordNotEqual": "isnotequal(a, b)",
    "FUnordGreaterThan": "!islessequal(a, b)",
    "FUnordGreaterThanEqual": "!isless(a, b)",
    "FUnordLessThan": "!isgreaterequal(a, b)",
    "FUnordLessThanEqual": "!isgreater(a, b)",
    "Unordered": "isunordered(a, b)",
    "IsNan": "isnan(a)",
    "IsInf": "isinf(a)",
    "IsFinite": "isfinite(a)",
    "IsNormal": "isnormal(a)",
    "SignBitSet": "signbit(a)",
}
SUBNORMAL = {HALF: 2.0**-20, FLOAT: 2.0**-140, DOUBLE: 2.0**-1060}


def on(call, first, second):
    return call.replace("(a", f"({first}").replace("b)", f"{second})")


declarations, tables = "", {}
for type_ in SUBNORMAL:
    # PoCL has no cl_khr_fp16. It is given each `half` as a `float`, scaled so that the same ones are subnormal.
    wide, scale = (FLOAT, " * 0x1p-112f") if type_ == HALF else (type_, "")
    table = tables[type_] = Table(f"test_{type_}", INT, [wide, wide])
    for name, call in TESTS.items():
        operands = [f"({type_})a", f"({type_})b"][: call.count(",") + 1]
        declarations += spirv("bool", name, *[type_] * len(operands))
        scalar = on(call, f"a{scale}", f"b{scale}")
        vector = on(call, f"({wide}2)(0, a{scale})", f"({wide}2)(0, b{scale})")
        table.rows += [
            Row(f"__spirv_{name}({', '.join(operands)})", stand_in=scalar),
            Row(on(call, f"({type_})a", f"({type_})b"), stand_in=scalar),
            Row(f"({on(call, f'({type_}2)(0, a)', f'({type_}2)(0, b)')}).y", stand_in=f"({vector}).y"),
        ]

checks = Checks()
source = f"#ifndef PEER\n{declarations}\n#endif\n" + "".join(map(str, tables.values()))
comparison = Comparison(checks, source, pocl(), ["sm_80", "gfx90a"])
for type_, table in tables.items():
    values = [sign * it for it in [0.0, SUBNORMAL[type_], 1.5, math.inf] for sign in [1, -1]] + [math.nan]
    comparison.run_table(table, (1,), (len(values) ** 2,), *zip(*itertools.product(values, values), strict=True))
checks.finish()
