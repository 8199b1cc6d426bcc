# RUN: python3 %s
"""OpenCL's `printf` on NVIDIA, with the vector specifiers and the lengths that CUDA's lacks."""

import ctypes

from checks import Checks
from comparison import Comparison
from opencl import pocl
from values import INT, Buffer

# The arguments. `one` is 1, which the compiler cannot know.
CALLS = [
    '"no arguments, 100%%"',
    '"%d %5u|%-4x|%+i %c", -one, 7u, 255, one, 64 + one',
    '"%d %ld %d %lx", one, -5000000000L * one, 3, 0xabcdef0123L',
    '"%f %d %.2e %g", 1.5f * one, 2, 12345.678, 0.25f',
    '"%s and %5s", "this", "that"',
    '"%hhd %hhu %hd %hx", 200 * one, -one, 40000 * one, -one',
    '"%v4hld", (int4)(one, -2, 3, -4)',
    '"%d [%2.2v4hlf] %d", 7, (float4)(one, 2, 3, 4.126f), 8',
    '"%#v4hhx", (uchar4)(0xfa, 0xfb, 0xfc, one)',
    '"%v2hhd %v3hd", (char2)(-one, 2), (short3)(-300, one, 5)',
    '"%v3hu %d", (ushort3)(65535, 2, one), 9',
    '"%v2ld %v2lf", (long2)(-5000000000L, one), (double2)(0.5, one)',
    '"%v16hhu", (uchar16)((uchar8)one, (uchar8)2)',
    '"%v3hlg " HALVES, (float3)(0.5f, one, 3), (half2)(1.5f, -one)',
]
# PoCL has no cl_khr_fp16, and prints the same numbers as `float`.
HALVES = """
#ifdef PEER
#define half2 float2
#define HALVES "%v2hlg"
#else
#define HALVES "%v2hg"
#endif
"""

stores = "".join(f'*statuses++ = printf({arguments}); printf("\\n");\n' for arguments in CALLS)
source = HALVES + f"kernel void print(global int *statuses, int one) {{ {stores} }}"
checks = Checks()
# The interpreter cannot print.
for level in ["-O0", "-O2"]:
    comparison = Comparison(checks, source, pocl(), ["sm_80"], level, share=0)
    comparison.run(f"printf at {level}", "print", (1,), (1,), Buffer.unwritten(INT, len(CALLS)), ctypes.c_int32(1))
checks.finish()
