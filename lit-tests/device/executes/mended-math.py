# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""The math builtins that libclc has wrong for NVIDIA are right, as scalars and as vectors."""

import itertools
import math
import operator

from elementwise import Case, check_all, where_defined, within
from rounding import to_float
from values import DOUBLE, FLOAT, INT, LONG

MAGNITUDES = [0.0, 1e-40, 2.3e-39, 1e-27, 0.3, 1.0, 3.788, 30.5, 158.125, math.inf]


def cases_for(type_, length):
    values = [to_float(type_, sign * value) for value in MAGNITUDES for sign in [1, -1]] + [math.nan]
    one, two = [(value,) for value in values], list(itertools.product(values, values))
    almost_one = to_float(type_, math.nextafter(1, 0), "rtz")

    def fraction_part(x):
        return math.copysign(0, x) if x == 0 or math.isinf(x) else min(x - math.floor(x), almost_one)

    rows = [
        ("tgamma(a)", [type_], one, math.gamma, 16),
        ("log1p(a)", [type_], one, math.log1p, 2),
        ("atan2pi(a, b)", [type_, type_], two, lambda y, x: math.atan2(y, x) / math.pi, 6),
        ("fmod(a, b)", [type_, type_], two, math.fmod, 0),
        ("remainder(a, b)", [type_, type_], two, math.remainder, 0),
        ("ldexp(a, b)", [type_, INT], list(itertools.product(values, [-40, 3, 100])), math.ldexp, 0),
        ("ldexp(a, -40)", [type_], one, lambda x: math.ldexp(x, -40), 0),
        ("modf(a, &out)", [type_], one, lambda x: math.modf(x)[0], 0),
        ("(modf(a, &out), out)", [type_], one, lambda x: math.modf(x)[1], 0),
        ("fract(a, &out)", [type_], one, fraction_part, 0),
        ("(fract(a, &out), out)", [type_], one, lambda x: float(math.floor(x)) if x else x, 0),
    ]
    if type_ == FLOAT:
        rows.append(("lgamma(a)", [type_], [(-math.inf,), (math.inf,), (30.5,)], math.lgamma, 16))
        whole = "int" if length == 1 else f"int{length}"
        rows.append((f"({{ {whole} q; remquo(a, b, &q); }})", [type_, type_], two, math.remainder, 0))
    else:
        powers = [(0.57, 1.7e218), (3.0, -1.7e218), (2.0, 10.0), (0.3, 3.788), (0.0, 2.0)]
        rows.append(("pow(a, b)", [type_, type_], [*powers, (-2.0, 3.0)], math.pow, 16))
        rows.append(("powr(a, b)", [type_, type_], powers, math.pow, 16))
        undefined = [(-2.0, 3.0), (0.0, 0.0), (math.inf, 0.0), (1.0, math.inf), (1.0, math.nan), (math.nan, 0.0)]
        rows.append(("powr(a, b)", [type_, type_], undefined, lambda x, y: math.nan, 0))
    for call, parameters, arguments, reference, ulps in rows:
        vectors = [parameter.vector(length) for parameter in parameters]
        yield Case(call, type_.vector(length), vectors, arguments, where_defined(reference), within(type_, ulps))
    if length > 1:
        truth = (INT if type_ == FLOAT else LONG).vector(length)
        yield Case("isinf(a)", truth, [type_.vector(length)], one, lambda x: -math.isinf(x), operator.eq)


check_all([case for type_ in [FLOAT, DOUBLE] for length in [1, 3] for case in cases_for(type_, length)], ["sm_80"])
