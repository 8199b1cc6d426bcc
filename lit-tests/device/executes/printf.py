# RUN: python3 %s
"""OpenCL's `printf` on NVIDIA, with the vector specifiers and the lengths that CUDA's lacks."""

import ctypes

from checks import Checks
from simulator.program import Program
from values import INT, Buffer

# The arguments, and what they print. `one` is 1, which the compiler cannot know.
CALLS = {
    '"no arguments, 100%%"': "no arguments, 100%",
    '"%d %5u|%-4x|%+i %c", -one, 7u, 255, one, 64 + one': "-1     7|ff  |+1 A",
    '"%d %ld %d %lx", one, -5000000000L * one, 3, 0xabcdef0123L': "1 -5000000000 3 abcdef0123",
    '"%f %d %.2e %g", 1.5f * one, 2, 12345.678, 0.25f': "1.500000 2 1.23e+04 0.25",
    '"%s and %5s", "this", "that"': "this and  that",
    '"%hhd %hhu %hd %hx", 200 * one, -one, 40000 * one, -one': "-56 255 -25536 ffff",
    '"%v4hld", (int4)(one, -2, 3, -4)': "1,-2,3,-4",
    '"%d [%2.2v4hlf] %d", 7, (float4)(one, 2, 3, 4.126f), 8': "7 [1.00,2.00,3.00,4.13] 8",
    '"%#v4hhx", (uchar4)(0xfa, 0xfb, 0xfc, one)': "0xfa,0xfb,0xfc,0x1",
    '"%v2hhd %v3hd", (char2)(-one, 2), (short3)(-300, one, 5)': "-1,2 -300,1,5",
    '"%v3hu %d", (ushort3)(65535, 2, one), 9': "65535,2,1 9",
    '"%v2ld %v2lf", (long2)(-5000000000L, one), (double2)(0.5, one)': "-5000000000,1 0.500000,1.000000",
    '"%v3hlg %v2hg", (float3)(0.5f, one, 3), (half2)(1.5h, -one)': "0.5,1,3 1.5,-1",
    '"%v16hhu", (uchar16)((uchar8)one, (uchar8)2)': ",".join(8 * "1" + 8 * "2"),
}

source = "".join(
    f"kernel void call{number}(global int *status, int one) {{ *status = printf({arguments}); }}\n"
    for number, arguments in enumerate(CALLS)
)
checks = Checks()
for level in ["-O0", "-O2"]:
    program = Program(source, "sm_80", level)
    for number, (arguments, text) in enumerate(CALLS.items()):
        status = Buffer.unwritten(INT, 1)
        printed = program.launch(f"call{number}", (1,), (1,), status, ctypes.c_int32(1))
        checks.compare(f"printf({arguments}) at {level}", [printed, *status.read()], [text, 0])
checks.finish()
