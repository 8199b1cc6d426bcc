# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""NVIDIA's math builtins keep OpenCL's bounds and special cases, from the subnormal numbers to the infinities."""

import functools
import itertools
import math
from fractions import Fraction
from random import Random

from c_math import BUILTINS, HALF_PRECISION, close, in_scope, reference
from elementwise import Case, check_all
from rounding import any_bits, largest_finite, to_float, unit_in_last_place
from values import DOUBLE, FLOAT, INT

# Among them are those whose exponentials and `erfc` are subnormal.
MARKS = [0, 1e-310, 1e-40, 1.8871108e-38, 0.5, 1, 1.5, 2, 3, 9.5, 27, 40, 90, 130, 310, 720, 1050, 3e10, 1e30, math.inf]
WHOLES = [0, 1, -1, 2, -2, 3, -3, 7, -140, 1000, 2**24 + 1, -(2**27) - 3, 2**31 - 1, -(2**31)]


def quotient(a, b, _):
    if not math.isfinite(a) or b == 0 or not math.isfinite(b):
        return 0.0
    whole = round(Fraction(a) / Fraction(b))
    return float(abs(whole) % 128 * (1 if whole > 0 else -1))


def direction(a, b, _):
    """The first element of the normalized vector."""
    if math.isnan(a) or math.isnan(b):
        return math.nan
    largest = max(abs(a), abs(b))
    if largest == 0:
        return a
    a, b = (math.copysign(1, it) if abs(it) == largest else it / largest for it in (a, b))
    return a / math.hypot(a, b)


def cases_for(type_, length):
    random = Random(1)
    marks = [*MARKS, largest_finite(type_), 1 + unit_in_last_place(type_, 1)]
    marks = [sign * to_float(type_, mark) for mark in marks for sign in [1, -1]] + [math.nan]
    others = [to_float(type_, random.uniform(-scale, scale)) for scale in [1, 4, 30, 200] for _ in range(15)]
    others += [bits for _ in range(40) if not math.isnan(bits := any_bits(type_, random))]
    one = [(a, 0.0, 0) for a in marks + others]
    two = [(a, b, 0) for a, b in itertools.product(marks, marks)] + [(a, random.choice(others), 0) for a in others]
    with_whole = [(a, 0.0, n) for a in marks + others[::4] for n in WHOLES]
    if length > 1:
        two, with_whole = two[::7], with_whole[::5]
    vector = type_.vector(length)
    parameters = [vector, vector, INT.vector(length)]
    for call, ulps, _ in BUILTINS + (HALF_PRECISION if type_ == FLOAT else []):
        arguments = two if ", b" in call else with_whole if ", n" in call else one
        expression = in_scope(call.replace(", n", ", c"), vector)
        yield Case(expression, vector, parameters, arguments, functools.partial(reference, call), close(type_, ulps))
    yield Case(in_scope("(remquo(a, b, &whole), REAL(whole))", vector), vector, parameters, two, quotient)
    if length == 1:
        yield Case(f"normalize(({type_}3)(a, 0, b)).x", type_, parameters, two, direction, close(type_, 5))


check_all([case for type_ in [FLOAT, DOUBLE] for length in [1, 2] for case in cases_for(type_, length)], ["sm_80"])
