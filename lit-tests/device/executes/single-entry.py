# RUN: python3 %s
"""With `--single-entry`, a kernel's own name takes the offset, and its helpers see it."""

import ctypes
import operator

from checks import Checks
from simulator.program import LANES, Program
from values import UINT, Buffer

SOURCE = """
__attribute__((noinline)) uint position(void) { return get_global_id(0) + 100 * get_global_id(1); }
kernel void fill(global uint *out) { out[INDEX] = position(); }
"""

checks = Checks()
for gpu in LANES:
    program = Program(SOURCE, gpu, flags=["--single-entry"])
    for x, y in [(0, 0), (7, 3)]:
        out = Buffer(UINT, [0] * 6)
        program.launch("fill", (2, 1), (3, 1), out, (ctypes.c_uint32 * 3)(x, y, 0))
        checks.compare(f"{gpu} from {x}, {y}", out.read(), [x + i + 100 * y for i in range(6)], operator.eq)
checks.finish()
