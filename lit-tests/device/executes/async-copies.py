# RUN: python3 %s
"""A work-group copies between global and local memory, with a stride and without, in OpenCL C and SPIR-V."""

import ctypes
import itertools
from random import Random

from checks import Checks
from collectives import spirv
from simulator.program import LANES, Program
from values import CHAR, DOUBLE, FLOAT, HALF, INT, ULONG, USHORT, Buffer, unwritten

CAPACITY = 100
# After the wait each work-item reverses elements that others copied, and the group copies those out.
KERNEL = """
kernel void {name}(global {type} *to, global {type} *from, ulong count, ulong stride) {{
    local {type} staged[{capacity}], reversed[{capacity}];
    event_t event = {copy_in};
    {wait};
    for (size_t i = LOCAL_INDEX; i < count; i += GROUP_SIZE) reversed[i] = staged[count - 1 - i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event = {copy_out};
    {wait};
}}
"""
# The call for a copy, the wait, and whether the copy takes a stride.
FORMS = {
    "plain": ("async_work_group_copy({}, count, 0)", "wait_group_events(1, &event)", False),
    "strided": ("async_work_group_strided_copy({}, count, stride, 0)", "wait_group_events(1, &event)", True),
    "spirv": ("__spirv_GroupAsyncCopy(2, {}, count, stride, 0)", "__spirv_GroupWaitEvents(2, 1, &event)", True),
}
TYPES = [CHAR, USHORT.vector(3), HALF, INT, FLOAT.vector(4), DOUBLE.vector(16)]

source = spirv("void", "GroupWaitEvents", INT, INT, "event_t *")
for type_ in TYPES:
    for to, origin in [("local", "global"), ("global", "local")]:
        pointers = [f"{to} {type_} *", f"const {origin} {type_} *"]
        source += spirv("event_t", "GroupAsyncCopy", INT, *pointers, ULONG, ULONG, "event_t")
    for form, (copy, wait, _) in FORMS.items():
        copies = {"copy_in": copy.format("staged, from"), "copy_out": copy.format("to, reversed")}
        source += KERNEL.format(name=f"{form}_{type_}", type=type_, capacity=CAPACITY, wait=wait, **copies)

checks, random = Checks(), Random(1)
for gpu in LANES:
    program = Program(source, gpu)
    for type_, form, shape, count in itertools.product(TYPES, FORMS, [(77,), (3, 5, 3)], [5, CAPACITY]):
        stride = 3 if FORMS[form][2] else 1
        values = [type_.any_value(random) for _ in range(count * stride)]
        to = Buffer.unwritten(type_, len(values) + 1)
        sizes = [ctypes.c_uint64(count), ctypes.c_uint64(stride)]
        program.launch(f"{form}_{type_}", (1,), shape, to, Buffer(type_, values), *sizes)
        expected = [unwritten(type_)] * (len(values) + 1)
        expected[:-1:stride] = values[::stride][::-1]
        checks.compare(f"{form} copy of {count} {type_} on {gpu} in a group of {shape}", to.read(), expected)
checks.finish()
