# RUN: python3 %s
"""A generic pointer is cast to its own address space, and to null for the others."""

import ctypes

from checks import Checks
from simulator.program import LANES, Program
from values import INT, Buffer

SOURCE = """
OVERLOADED global void *__spirv_GenericCastToPtrExplicit_ToGlobal(void *, int);
OVERLOADED local void *__spirv_GenericCastToPtrExplicit_ToLocal(void *, int);
OVERLOADED private void *__spirv_GenericCastToPtrExplicit_ToPrivate(void *, int);
#define READ(space, cast) ({ space int *result = (space int *)cast; result ? *result : -1; })

kernel void cast(global int *out, global int *in_global, uint choice) {
    local int in_local;
    int in_private = 102;
    in_local = 101;
    int *pointer = choice == 0 ? (int *)in_global : choice == 1 ? (int *)&in_local : (int *)&in_private;
    out[0] = READ(global, to_global(pointer));
    out[1] = READ(local, to_local(pointer));
    out[2] = READ(private, to_private(pointer));
    out[3] = READ(global, __spirv_GenericCastToPtrExplicit_ToGlobal(pointer, 5));
    out[4] = READ(local, __spirv_GenericCastToPtrExplicit_ToLocal(pointer, 4));
    out[5] = READ(private, __spirv_GenericCastToPtrExplicit_ToPrivate(pointer, 7));
}
"""

checks = Checks()
for gpu in LANES:
    program = Program(SOURCE, gpu)
    for choice, space in enumerate(["global", "local", "private"]):
        out = Buffer.unwritten(INT, 6)
        program.launch("cast", (1,), (1,), out, Buffer(INT, [100]), ctypes.c_uint32(choice))
        expected = [100 + choice if cast == choice else -1 for cast in range(3)]
        checks.compare(f"a {space} pointer on {gpu}", out.read(), 2 * expected)
checks.finish()
