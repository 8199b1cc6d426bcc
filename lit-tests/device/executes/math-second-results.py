# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""A math builtin's second result reaches global and local memory as it does a private variable."""

from checks import Checks
from simulator.program import Program
from values import DOUBLE, FLOAT, INT, Buffer

CALLS = [
    ("sincos(x", False),
    ("modf(x", False),
    ("fract(x", False),
    ("lgamma_r(x", True),
    ("remquo(x, x * x - 7", True),
]
rows = [
    (call, type_.vector(length), (INT if is_whole else type_).vector(length))
    for call, is_whole in CALLS
    for type_, length in [(FLOAT, 1), (DOUBLE, 1), (FLOAT, 3), (DOUBLE, 4)]
]
kernels = [
    f"""kernel void case{number}(global {type_} *firsts, global {second} *seconds) {{
        local {second} shared;
        {second} own;
        {type_} x = firsts[0];
        firsts[0] = {call}, &own), seconds[0] = own;
        firsts[1] = {call}, &shared), seconds[1] = shared;
        firsts[2] = {call}, &seconds[2]);
    }}"""
    for number, (call, type_, second) in enumerate(rows)
]

checks = Checks()
program = Program("\n".join(kernels), "sm_80")
for number, (call, type_, second) in enumerate(rows):
    x = (-2.5, 3.25, -0.75, 1.5)[: type_.length] if type_.length > 1 else -2.5
    buffers = [Buffer(type_, [x] * 3), Buffer.unwritten(second, 3)]
    program.launch(f"case{number}", (1,), (1,), *buffers)
    for own, *others in map(Buffer.read, buffers):
        checks.compare(f"{call}, ...) for {type_}", others, [own, own])
checks.finish()
