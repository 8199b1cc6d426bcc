# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""A math builtin gives the right value for an extreme constant, where the optimizer would fold any poison in it."""

import math
import re

from c_math import BUILTINS, HALF_PRECISION, close, in_scope, reference
from checks import Checks
from rounding import largest_finite, to_float
from simulator.program import Program, compile_for_gpu
from values import DOUBLE, FLOAT, Buffer


def arguments_for(call, type_):
    huge = largest_finite(type_)
    extremes = [to_float(type_, it) for it in [math.nan, math.inf, -math.inf, huge, -huge, 3e10, -1e9, -90.5, 1e-40]]
    if ", b" in call:
        return [(a, 2.5, 0) for a in extremes] + [(-1.5, b, 0) for b in extremes] + [(huge, huge, 0), (0.0, 0.0, 0)]
    if ", n" in call:
        return [(a, 0.0, -3) for a in extremes] + [(-1.5, 0.0, n) for n in [0, 2**31 - 1, -(2**31)]]
    return [(a, 0.0, 0) for a in [*extremes, 0.0]]


def literal(value):
    return value.hex().replace("inf", "INFINITY").replace("nan", "NAN")


def kernel(name, call, type_):
    stores = [
        f"{{ {type_} a = {literal(a)}, b = {literal(b)}, out; int n = {n}; results[{index}] = {in_scope(call, type_)}; }}"
        for index, (a, b, n) in enumerate(arguments_for(call, type_))
    ]
    # A call that is not inlined is not folded.
    return f"__attribute__((flatten)) kernel void {name}(volatile global {type_} *results) {{ {' '.join(stores)} }}\n"


rows = [(call, ulps, type_) for type_ in [FLOAT, DOUBLE] for call, ulps, _ in BUILTINS]
rows += [(call, ulps, FLOAT) for call, ulps, _ in HALF_PRECISION]
kernels = [kernel(f"case{number}", call, type_) for number, (call, _, type_) in enumerate(rows)]

checks = Checks()
program = Program("".join(kernels), "sm_80")
for number, (call, ulps, type_) in enumerate(rows):
    arguments = arguments_for(call, type_)
    results = Buffer.unwritten(type_, len(arguments))
    program.launch(f"case{number}", (1,), (1,), results)
    expected = [reference(call, *it) for it in arguments]
    checks.compare(f"{call} for {type_}", results.read(), expected, close(type_, ulps), arguments)

# The simulator lacks AMD's arithmetic, so there it is only seen that nothing folded to poison.
module = compile_for_gpu("".join(kernels), "gfx90a", "-O2")
for number, body in re.findall(r"^define .*@case(\d+)\(((?s:.*?))^}", module, re.MULTILINE):
    call, _, type_ = rows[int(number)]
    stored = len(re.findall(r"store volatile \w+ (?!poison|undef)", body))
    checks.compare(f"stores of {call} for {type_} on gfx90a", [stored], [len(arguments_for(call, type_))])
checks.finish()
