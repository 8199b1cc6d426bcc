"""Has a group update one word at once, and checks that the updates happened one after another."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from checks import Checks
from simulator.program import LANES, Program
from values import Buffer, Type

GROUP_SIZE = 70
# From the old value and the operand to the new value.
UPDATES = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "min": min,
    "max": max,
    "exchange": lambda old, x: x,
    "inc": lambda old, x: old + 1,
    "dec": lambda old, x: old - 1,
}
# The pointer's qualifier, and what it points into.
SPACES = [("global", "words"), ("local", "staged"), ("generic", "words"), ("generic", "staged")]

KERNEL = """
kernel void case{number}(global {case.type} *words, global {case.type} *olds, global {case.type} *xs) {{
    local {case.type} staged[3];
    size_t i = get_local_id(0);
    if (i == 0) {{
        for (int word = 0; word < 3; word++) staged[word] = words[word];
    }}
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    {case.space[0]} {case.pointee} *p = ({case.space[0]} {case.pointee} *)&{case.space[1]}[1];
    {case.type} old, x = xs[i];
    {case.statement};
    olds[i] = old;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (i == 0) {{
        for (int word = 0; word < 3; word++) words[word] = {case.space[1]}[word];
    }}
}}
"""


@dataclass
class Case:
    # Updates `*p` with `x`, and sets `old`.
    statement: str
    type: Type
    pointee: str
    space: tuple
    update: Callable
    declaration: str = ""
    group_size: int = GROUP_SIZE
    initial: int | None = None


def retried(attempt, type_):
    """An update by compare-and-exchange. `attempt` stores `wanted` and is true, or corrects `old`."""
    statement = f"""old = 0;
        for (int tries = 0; tries < 1000; tries++) {{
            {type_} seen, wanted = old {"+" if type_.is_float else "^"} x;
            if ({attempt}) break;
        }}"""
    return statement, UPDATES["add" if type_.is_float else "xor"]


def any_values(type_, random, count):
    # Small whole numbers add exactly.
    return [float(random.randint(-20, 20)) if type_.is_float else type_.any_value(random) for _ in range(count)]


def check_case(checks, program, number, case, random):
    before = any_values(case.type, random, 3)
    if case.initial is not None:
        before[1] = case.initial
    xs = any_values(case.type, random, case.group_size)
    words, olds = Buffer(case.type, before), Buffer.unwritten(case.type, len(xs))
    program.launch(f"case{number}", (1,), (len(xs),), words, olds, Buffer(case.type, xs))

    what = f"{case.statement} on {case.pointee} in {case.space} on {program.gpu}"
    after = words.read()
    checks.compare(f"the neighbours of {what}", after[::2], before[::2])
    # Each value that the word held was seen by exactly one update, or is still there.
    held = [before[1], *(case.type.wrap(case.update(old, x)) for old, x in zip(olds.read(), xs, strict=True))]
    checks.compare(what, sorted([*olds.read(), after[1]]), sorted(held))


def check_all(cases):
    """Deals the cases out to the GPUs, as all on each would take too long."""
    checks, random = Checks(), Random(1)
    random.shuffle(cases)
    for first, gpu in enumerate(LANES):
        chosen = cases[first :: len(LANES)]
        declarations = "\n".join(sorted({case.declaration for case in chosen}))
        kernels = "".join(KERNEL.format(number=number, case=case) for number, case in enumerate(chosen))
        program = Program(declarations + kernels, gpu)
        for number, case in enumerate(chosen):
            check_case(checks, program, number, case, random)
    checks.finish()
