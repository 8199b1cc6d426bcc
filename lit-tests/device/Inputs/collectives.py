"""Runs a collective on groups of several shapes, and compares what each work-item gets with a reference."""

import ctypes
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from checks import Checks
from simulator.program import LANES, LaunchError, Program
from values import UINT, Buffer, Type, unwritten

# Whole sub-groups, a last one of one lane and of several, and a first one that is not full.
SHAPES = [(128,), (65,), (7, 11), (3, 5, 3), (1,)]
LARGEST_SHAPE = (16, 64)
GROUPS = 2
# A second round finds what the first left in shared memory.
ROUNDS = 2

KERNEL = """
#ifdef __AMDGCN__
__attribute__((amdgpu_flat_work_group_size(1, 1024)))
#endif
kernel void case{number}(global {case.result} *results, global {case.type} *xs, global {case.type} *ys,
                         global uint *ns, global uint *takes_part, uint end, uint step) {{
    #pragma nounroll
    for (uint start = 0; start < end; start += step) {{
        uint i = start + work_item();
        {case.type} x = xs[i], y = ys[i];
        uint n = ns[i];
        if (takes_part[i]) {{
            results[i] = {case.call};
        }}
    }}
}}
"""
WORK_ITEM = "__attribute__((noinline)) static uint work_item(void) { return INDEX; }\n"


@dataclass
class Team:
    """Those of a sub-group or a work-group that take part. `x`, `y` and `n` are by their ids."""

    ids: list
    size: int
    shape: tuple
    lanes: int
    x: dict
    y: dict
    n: dict


@dataclass
class Case:
    # An expression in `x` and `y`, of `type`, and the uint `n`.
    call: str
    type: Type
    # From a team to what each of its members must get.
    reference: Callable
    result: Type = None
    # From a `Random` and a count to that many values of `x`.
    values: Callable = None
    # From a `Random` and a team to each member's `n`.
    operands: Callable = None
    spans_work_group: bool = False
    diverges: bool = False
    declaration: str = ""
    matches: Callable = operator.eq
    gpus: tuple = tuple(LANES)
    shapes: tuple = tuple(SHAPES)

    def __post_init__(self):
        self.result = self.result or self.type
        self.values = self.values or (lambda random, count: [self.type.any_value(random) for _ in range(count)])


def on_one_gpu_each(cases):
    """Deals the cases out, where every type on every GPU would take too long."""
    random = Random(len(cases))
    for case in cases:
        case.gpus = (random.choice(list(LANES)),)
    return cases


def make_team(case, size, shape, lanes, random):
    ids = list(range(size))
    if case.diverges:
        share = random.choice([0.1, 0.5, 0.9, 1])
        ids = [lane for lane in ids if random.random() < share] or [size - 1]
    x = dict(zip(ids, case.values(random, len(ids)), strict=True))
    team = Team(ids, size, shape, lanes, x, y=dict(zip(ids, reversed(x.values()), strict=True)), n={})
    if case.operands:
        team.n = dict(zip(ids, case.operands(random, team), strict=True))
    return team


def check_shape(checks, program, number, case, shape, random):
    group_size = math.prod(shape)
    width = group_size if case.spans_work_group else program.lanes
    xs, ys, ns, takes_part, expected = [], [], [], [], []
    absent, untouched = unwritten(case.type), unwritten(case.result)
    for _ in range(ROUNDS * GROUPS):
        for first in range(0, group_size, width):
            team = make_team(case, min(width, group_size - first), shape, program.lanes, random)
            wanted = dict(zip(team.ids, case.reference(team), strict=True))
            everyone = range(team.size)
            xs += [team.x.get(each, absent) for each in everyone]
            ys += [team.y.get(each, absent) for each in everyone]
            ns += [team.n.get(each, 0) for each in everyone]
            takes_part += [each in team.x for each in everyone]
            expected += [wanted.get(each, untouched) for each in everyone]

    results = Buffer.unwritten(case.result, len(expected))
    inputs = [Buffer(case.type, xs), Buffer(case.type, ys), Buffer(UINT, ns), Buffer(UINT, takes_part)]
    bounds = [ctypes.c_uint32(len(expected)), ctypes.c_uint32(GROUPS * group_size)]
    what = f"{case.call} of {case.type} on {program.gpu} in groups of {shape}"
    try:
        program.launch(f"case{number}", (GROUPS,), shape, results, *inputs, *bounds)
    except LaunchError as error:
        checks.failures.append(f"{what}: {error}")
        return
    checks.compare(what, results.read(), expected, case.matches)


def check_all(cases, level="-O2", engine=Program):
    checks = Checks()
    random = Random(1)
    for gpu in LANES:
        chosen = [case for case in cases if gpu in case.gpus]
        declarations = "\n".join(sorted({case.declaration for case in chosen}))
        kernels = "".join(KERNEL.format(number=number, case=case) for number, case in enumerate(chosen))
        program = engine(WORK_ITEM + declarations + kernels, gpu, level)
        for number, case in enumerate(chosen):
            for shape in case.shapes:
                check_shape(checks, program, number, case, shape, random)
    checks.finish()


def spirv(result, name, *parameters):
    return f"OVERLOADED {result} __spirv_{name}({', '.join(map(str, parameters))});"


def for_all(value, team):
    return [value] * len(team.ids)


def predicates(random, count):
    """True is any value but zero, and teams that agree must be common."""
    share = random.choice([0, 0.03, 0.5, 0.97, 1])
    return [random.choice([1, 2, -256]) if random.random() < share else 0 for _ in range(count)]


def same_truth(result, wanted):
    return bool(result) == bool(wanted)


def one_member(random, team):
    return for_all(random.choice(team.ids), team)


def any_members(random, team):
    return random.choices(team.ids, k=len(team.ids))


def value_of_n(team):
    return [team.x[team.n[each]] for each in team.ids]
