"""The operations that groups reduce and scan with, and references for each way of doing so."""

import itertools
import operator
from collections.abc import Callable
from dataclasses import dataclass

from collectives import Case, for_all, predicates, same_truth


def summands(type_, random, count):
    # Small whole numbers have the same sum in any order.
    if type_.is_float:
        return [float(random.randint(-6, 6)) for _ in range(count)]
    return [type_.any_value(random) for _ in range(count)]


def factors(type_, random, count):
    if type_.is_float:
        chosen = [random.choice([1.0, -1.0]) for _ in range(count)]
        for factor in [3.0, 0.5, 5.0, 2.0]:
            chosen[random.randrange(count)] = factor
        return chosen
    return [type_.any_value(random) | 1 for _ in range(count)]


def comparands(type_, random, count):
    """Often of one sign, where a lane that is absent must not count as a zero."""
    values = [type_.any_value(random) for _ in range(count)]
    sign = random.choice([0, 1, -1]) if type_.lowest < 0 else 0
    return [type_.wrap(sign * abs(value)) for value in values] if sign else values


def single_bits(type_, random, count):
    return [type_.wrap(1 << random.randrange(type_.bits)) for _ in range(count)]


def single_holes(type_, random, count):
    return [type_.wrap(~value) for value in single_bits(type_, random, count)]


def truths(type_, random, count):
    return predicates(random, count)


@dataclass(frozen=True)
class Operation:
    combine: Callable
    identity: Callable
    values: Callable
    matches: Callable = operator.eq


OPERATIONS = {
    "add": Operation(operator.add, lambda type_: 0, summands),
    "mul": Operation(operator.mul, lambda type_: 1, factors),
    "min": Operation(min, lambda type_: type_.highest, comparands),
    "max": Operation(max, lambda type_: type_.lowest, comparands),
    "and": Operation(operator.and_, lambda type_: type_.wrap(-1), single_holes),
    "or": Operation(operator.or_, lambda type_: 0, single_bits),
    "xor": Operation(operator.xor, lambda type_: 0, summands),
    "logical_and": Operation(lambda left, right: bool(left and right), lambda type_: 1, truths, same_truth),
    "logical_or": Operation(lambda left, right: bool(left or right), lambda type_: 0, truths, same_truth),
    "logical_xor": Operation(lambda left, right: bool(left) != bool(right), lambda type_: 0, truths, same_truth),
}
# In the order of SPIR-V's group operations.
KINDS = ["reduce", "scan_inclusive", "scan_exclusive"]


def arithmetic_case(call, type_, name, kind, cluster=None, **details):
    operation = OPERATIONS[name]

    def prefixes(values):
        def combine(left, right):
            return type_.wrap(operation.combine(left, right))

        return list(itertools.accumulate(values, combine, initial=operation.identity(type_)))

    def reference(team):
        if cluster:
            clusters = [list(ids) for _, ids in itertools.groupby(team.ids, lambda lane: lane // cluster)]
            return [total for ids in clusters for total in [prefixes(map(team.x.get, ids))[-1]] * len(ids)]
        totals = prefixes(team.x.values())
        if kind == "reduce":
            return for_all(totals[-1], team)
        return totals[1:] if kind == "scan_inclusive" else totals[:-1]

    def values(random, count):
        return operation.values(type_, random, count)

    return Case(call, type_, reference, values=values, matches=operation.matches, **details)


def names_for(type_):
    """The operations that take the type, but for the logical ones."""
    return ["add", "mul", "min", "max"] + ([] if type_.is_float else ["and", "or", "xor"])


def spirv_name(name, type_):
    if name.startswith("logical_"):
        return name.title().replace("_", "")
    if name in ["and", "or", "xor"]:
        return "Bitwise" + name.title()
    if type_.is_float:
        return "F" + name.title()
    if name in ["min", "max"]:
        return ("S" if type_.is_signed else "U") + name.title()
    return "I" + name.title()
