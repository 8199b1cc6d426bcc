# RUN: python3 %s
"""A work-group copies between global and local memory, with a stride and without, in OpenCL C and SPIR-V."""

import ctypes
import itertools
from random import Random

from checks import Checks
from collectives import spirv
from comparison import Comparison
from opencl import oclgrind
from values import CHAR, DOUBLE, FLOAT, HALF, INT, ULONG, USHORT, Buffer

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

PREAMBLE = """
#ifdef PEER
#define __spirv_GroupAsyncCopy(scope, ...) async_work_group_strided_copy(__VA_ARGS__)
#define __spirv_GroupWaitEvents(scope, ...) wait_group_events(__VA_ARGS__)
// Oclgrind has no cl_khr_fp16.
#define half ushort
#else
{}
#endif
"""

declarations, kernels = spirv("void", "GroupWaitEvents", INT, INT, "event_t *"), ""
for type_ in TYPES:
    for to, origin in [("local", "global"), ("global", "local")]:
        pointers = [f"{to} {type_} *", f"const {origin} {type_} *"]
        declarations += spirv("event_t", "GroupAsyncCopy", INT, *pointers, ULONG, ULONG, "event_t")
    for form, (copy, wait, _) in FORMS.items():
        copies = {"copy_in": copy.format("staged, from"), "copy_out": copy.format("to, reversed")}
        kernels += KERNEL.format(name=f"{form}_{type_}", type=type_, capacity=CAPACITY, wait=wait, **copies)

checks, random = Checks(), Random(1)
comparison = Comparison(checks, PREAMBLE.format(declarations) + kernels, oclgrind(), share=0.2)
for type_, form, shape, count in itertools.product(TYPES, FORMS, [(77,), (3, 5, 3)], [5, CAPACITY]):
    stride = 3 if FORMS[form][2] else 1
    values = [type_.any_value(random) for _ in range(count * stride)]
    buffers = [Buffer.unwritten(type_, len(values) + 1), Buffer(type_, values)]
    sizes = [ctypes.c_uint64(count), ctypes.c_uint64(stride)]
    what = f"{form} copy of {count} {type_} in a group of {shape}"
    comparison.run(what, f"{form}_{type_}", (1,) * len(shape), shape, *buffers, *sizes)
checks.finish()
