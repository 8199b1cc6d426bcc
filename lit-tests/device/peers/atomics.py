# RUN: python3 %s
"""The atomics of OpenCL C 1 and 2 return and leave what a peer's do, in global and local memory."""

import itertools
from random import Random

from checks import Checks
from comparison import Comparison
from opencl import pocl
from values import DOUBLE, FLOAT, INT, LONG, UINT, ULONG, Buffer

SIZE = 40
ROW = SIZE + 1
# The order of updates is open. So each work-item first has a word of its own, and shows what the call returned and
# left. Then all update one word, and where the order cannot matter they show how it ends.
# PoCL is slow to compile barriers, so each call has its own words, and all share the barriers.
KERNEL = """
kernel void {name}(global {type} *out, global {type} *xs, global {type} *ys, global {type} *in_global) {{
    local {type} in_local[{count} * {row}];
    size_t i = get_local_id(0);
    {type} x = xs[i], y = ys[i];
    for (size_t word = i; word < {count} * {row}; word += {size}) {{
        in_local[word] = in_global[word] = ys[word % {row} % {size}];
    }}
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    {updates}
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    {reads}
}}
"""
UPDATE = """{{
    volatile {space} {pointee} *p = (volatile {space} {pointee} *)&in_{space}[{words} + i];
    {type} expected = i % 2 ? x : y;
    out[{first} + i] = {call};
    out[{first} + {size} + i] = expected;
    p += {size} - i;
    if ({commutes}) {call};
}}"""
READ = """
    out[{first} + 2 * {size} + i] = in_{space}[{words} + i];
    out[{first} + 3 * {size} + i] = in_{space}[{words} + {size}];
"""
SHOWN = ["result", "expected", "own word", "common word"]
COMMUTING = ["add", "sub", "and", "or", "xor", "min", "max"]


def opencl_1(type_):
    if type_.is_float:
        return [("atomic_xchg(p, x)", False)] if type_ == FLOAT else []
    prefix = "atomic" if type_.bits == 32 else "atom"
    calls = [(f"{prefix}_{name}(p, x)", True) for name in COMMUTING]
    calls += [(f"{prefix}_{name}(p)", True) for name in ["inc", "dec"]]
    return [*calls, (f"{prefix}_xchg(p, x)", False), (f"{prefix}_cmpxchg(p, expected, x + 1)", False)]


def opencl_2(type_):
    calls = [
        ("atomic_load(p)", False),
        ("(atomic_store(p, x), 0)", False),
        ("atomic_exchange_explicit(p, x, memory_order_acq_rel, memory_scope_work_group)", False),
        ("atomic_compare_exchange_strong(p, &expected, x + 1)", False),
    ]
    return calls if type_.is_float else calls + [(f"atomic_fetch_{name}(p, x)", True) for name in COMMUTING]


source, labels = "", {}
for type_ in [INT, UINT, LONG, ULONG, FLOAT, DOUBLE]:
    calls = [(type_, *it) for it in opencl_1(type_)] + [(f"atomic_{type_}", *it) for it in opencl_2(type_)]
    updates, reads, labels[type_] = "", "", []
    for space, (number, (pointee, call, commutes)) in itertools.product(["global", "local"], enumerate(calls)):
        fields = {"space": space, "size": SIZE, "first": len(labels[type_]), "words": number * ROW}
        updates += UPDATE.format(type=type_, pointee=pointee, call=call, commutes=int(commutes), **fields)
        reads += READ.format(**fields)
        labels[type_] += [f"{call} in {space} memory: {it}" for it in itertools.product(SHOWN, range(SIZE))]
    sizes = {"size": SIZE, "row": ROW, "count": len(calls)}
    source += KERNEL.format(name=f"update_{type_}", type=type_, updates=updates, reads=reads, **sizes)

checks, random = Checks(), Random(1)
comparison = Comparison(checks, source, pocl())
for type_, names in labels.items():
    inputs = [Buffer(type_, [type_.any_value(random) for _ in range(SIZE)]) for _ in range(2)]
    out, words = Buffer.unwritten(type_, len(names)), Buffer.unwritten(type_, len(names) // len(SHOWN))
    comparison.run(type_, f"update_{type_}", (1,), (SIZE,), out, *inputs, words, labels=names)
checks.finish()
