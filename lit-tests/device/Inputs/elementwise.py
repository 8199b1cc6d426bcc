"""Applies builtins to lists of arguments, one work-item for each, and compares the results with a reference."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

from checks import Checks, identical
from rounding import to_float, unit_in_last_place
from simulator.program import Program
from values import Buffer, Type


@dataclass
class Case:
    # An expression in `a`, `b` and `c`. It may use `out`, a variable of the result's type.
    call: str
    result: Type
    parameters: list
    # Scalars, also for vector parameters: each vector takes the next few.
    arguments: list
    reference: Callable
    matches: Callable = identical
    declaration: str = ""


def within(type_, ulps):
    """Zero asks for the correctly rounded result."""

    def matches(result, wanted):
        rounded = to_float(type_, wanted)
        if ulps == 0 or math.isnan(rounded):
            return identical(result, rounded)
        if math.isinf(result) or math.isnan(result) or math.isinf(wanted):
            return result == rounded
        return abs(result - wanted) <= ulps * unit_in_last_place(type_, wanted)

    return matches


def where_defined(function):
    """Python raises at a pole, outside the domain and on overflow, and does not say which."""

    def reference(*arguments):
        try:
            return function(*arguments)
        except (ValueError, OverflowError, ZeroDivisionError):
            return None

    return reference


def kernel(number, case):
    named = list(zip("abc", case.parameters, strict=False))
    buffers = "".join(f", global {type_} *{name}s" for name, type_ in named)
    loads = "".join(f"{type_} {name} = {name}s[i]; " for name, type_ in named)
    return f"""
        kernel void case{number}(global {case.result} *results{buffers}) {{
            size_t i = get_group_id(0);
            {loads}{case.result} out;
            results[i] = {case.call};
        }}"""


def to_buffer(type_, scalars, length):
    if type_.length == 1:
        return Buffer(type_, scalars[::length])
    return Buffer(type_, [scalars[start : start + length] for start in range(0, len(scalars), length)])


def check_all(cases, gpus):
    checks = Checks()
    declarations = "\n".join(sorted({case.declaration for case in cases}))
    for gpu in gpus:
        program = Program(declarations + "".join(itertools.starmap(kernel, enumerate(cases))), gpu)
        for number, case in enumerate(cases):
            length = case.result.length
            count = math.floor(len(case.arguments) / length)
            arguments = case.arguments[: count * length]
            columns = zip(case.parameters, zip(*arguments, strict=True), strict=True)
            buffers = [to_buffer(type_, column, length) for type_, column in columns]
            output = Buffer.unwritten(case.result, count)
            program.launch(f"case{number}", (count,), (1,), output, *buffers)
            results = output.read() if length == 1 else list(itertools.chain(*output.read()))
            expected = list(itertools.starmap(case.reference, arguments))
            what = f"{case.call} for {', '.join(map(str, case.parameters))} on {gpu}"
            checks.compare(what, results, expected, case.matches, arguments)
    checks.finish()
