# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""The math builtins of `half` on NVIDIA keep the error bounds of cl_khr_fp16."""

import itertools
import math
import operator
import struct
from fractions import Fraction
from random import Random

from collectives import spirv
from elementwise import Case, check_all, where_defined, within
from rounding import any_bits, to_float
from values import HALF, INT, SHORT

random = Random(1)
SPECIAL = [0.0, 2**-24, 2**-14, 0.5, 1.0, 2.5, 3.0, 65504.0, math.inf]
SPECIAL += [*(-value for value in SPECIAL), math.nan]


def any_half():
    return any_bits(HALF, random) if random.random() < 0.5 else to_float(HALF, random.uniform(-4, 4))


ONE = [(value,) for value in SPECIAL] + [(any_half(),) for _ in range(200)]
TWO = list(itertools.product(SPECIAL, SPECIAL)) + [(any_half(), any_half()) for _ in range(200)]
WITH_INT = [(value, random.choice([-40, -3, -2, 1, 2, 3, 20])) for (value,) in ONE]
# Products that are ties, with an addend that is lost in `float`: rounding twice gets them wrong.
THREE = [(3.0, 683.0 + 2 * step, sign * 2**-24) for step in range(10) for sign in [1, -1]]
THREE += [(any_half(), any_half(), any_half()) for _ in range(200)]
FINITE_THREE = [arguments for arguments in THREE if all(map(math.isfinite, arguments))]


def whole(rounding):
    return lambda x: math.copysign(rounding(x), x) if math.isfinite(x) else x


def next_after(x, y):
    if x == y or math.isnan(x + 0 * math.atan(y)):
        return y if x == y else math.nan
    if x == 0:
        return math.copysign(2**-24, y)
    (bits,) = struct.unpack("H", struct.pack("e", x))
    return struct.unpack("e", struct.pack("H", bits + (1 if (y > x) == (x > 0) else -1)))[0]


def ignoring_nan(choose):
    def reference(x, y):
        if x == y == 0:
            return None
        return y if math.isnan(x) else x if math.isnan(y) else choose(x, y)

    return reference


def positive_difference(x, y):
    # The library takes the larger of two zeros, which the host and the GPU choose differently.
    if x == y == 0:
        return None
    return 0.0 if x <= y else x - y


def root(x, degree):
    return math.copysign(math.pow(abs(x), 1 / degree), x) if degree % 2 else math.pow(x, 1 / degree)


def fraction_part(x):
    if x == 0 or math.isinf(x):
        return math.copysign(0, x)
    return min(to_float(HALF, x - math.floor(x)), 1 - 2**-11)


def fused(x, y, z):
    return Fraction(x) * Fraction(y) + Fraction(z) or None


def exponent(x):
    return math.frexp(x)[1] - 1 if x and math.isfinite(x) else None


# By the bound in units of the last place, where 0 is correctly rounded.
UNARY = {
    0: {
        "ceil": whole(math.ceil),
        "floor": whole(math.floor),
        "trunc": whole(math.trunc),
        "rint": whole(round),
        "round": whole(lambda x: math.floor(abs(x) + 0.5)),
        "fabs": abs,
        "sqrt": math.sqrt,
        "logb": exponent,
        "sign": lambda x: None if math.isnan(x) else math.copysign(x != 0, x),
    },
    1: {"rsqrt": lambda x: 1 / math.sqrt(x)},
    2: {
        **{name: getattr(math, name) for name in ["acos", "asin", "atan", "acosh", "asinh", "atanh", "cos", "sin"]},
        **{name: getattr(math, name) for name in ["tan", "cosh", "sinh", "tanh", "exp", "expm1", "log", "log2"]},
        **{name: getattr(math, name) for name in ["log10", "log1p", "degrees", "radians"]},
        "acospi": lambda x: math.acos(x) / math.pi,
        "asinpi": lambda x: math.asin(x) / math.pi,
        "atanpi": lambda x: math.atan(x) / math.pi,
        "cospi": lambda x: math.cos(math.fmod(x, 2) * math.pi),
        "sinpi": lambda x: math.sin(math.fmod(x, 2) * math.pi),
        "tanpi": lambda x: math.tan(math.fmod(x, 1) * math.pi) if x % 1 != 0.5 else None,
        "cbrt": lambda x: root(x, 3),
        "exp2": lambda x: math.pow(2, x),
        "exp10": lambda x: math.pow(10, x),
    },
    4: {"erf": math.erf, "erfc": math.erfc, "tgamma": math.gamma, "lgamma": math.lgamma},
}
BINARY = {
    0: {
        "copysign": math.copysign,
        "fmod": math.fmod,
        "remainder": math.remainder,
        "nextafter": next_after,
        "fdim": positive_difference,
        "fmax": ignoring_nan(max),
        "fmin": ignoring_nan(min),
        "maxmag": ignoring_nan(lambda x, y: max(x, y, key=lambda value: (abs(value), value))),
        "minmag": ignoring_nan(lambda x, y: min(x, y, key=lambda value: (abs(value), value))),
        "step": lambda edge, x: 0.0 if x < edge else 1.0,
    },
    2: {"atan2": math.atan2, "atan2pi": lambda y, x: math.atan2(y, x) / math.pi, "hypot": math.hypot},
    4: {"pow": math.pow, "powr": lambda x, y: math.pow(x, y) if 0 < x < math.inf and math.isfinite(y) else None},
}
PREDICATES = {
    "isnan(a)": lambda x, y: math.isnan(x),
    "isinf(a)": lambda x, y: math.isinf(x),
    "isfinite(a)": lambda x, y: math.isfinite(x),
    "isnormal(a)": lambda x, y: 2**-14 <= abs(x) < math.inf,
    "signbit(a)": lambda x, y: math.copysign(1, x) < 0,
    "isequal(a, b)": operator.eq,
    "isnotequal(a, b)": operator.ne,
    "isless(a, b)": operator.lt,
    "islessequal(a, b)": operator.le,
    "isgreater(a, b)": operator.gt,
    "isgreaterequal(a, b)": operator.ge,
    "islessgreater(a, b)": lambda x, y: x < y or x > y,
    "isordered(a, b)": lambda x, y: not math.isnan(x) and not math.isnan(y),
    "isunordered(a, b)": lambda x, y: math.isnan(x) or math.isnan(y),
}

cases = []
lengths = itertools.cycle([1, 1, 2, 1, 3])


def add(call, parameters, arguments, reference, ulps, result=HALF, length=None, declaration=""):
    """`{whole}` in the call is a variable of as many ints as the call has halves."""
    length = length or next(lengths)
    call = call.replace("{whole}", f"(({INT.vector(length)}[1]){{0}})")
    vectors = [type_.vector(length) for type_ in parameters]
    matches = within(HALF, ulps) if result == HALF else operator.eq
    cases.append(Case(call, result.vector(length), vectors, arguments, where_defined(reference), matches, declaration))


for table, names, arguments in [(UNARY, "a", ONE), (BINARY, "a, b", TWO)]:
    for ulps, functions in table.items():
        for name, reference in functions.items():
            add(f"{name}({names})", [HALF] * len(arguments[0]), arguments, reference, ulps)
for length in [1, 3]:
    for call, parameters, arguments, reference, ulps, result in [
        ("fma(a, b, c)", [HALF] * 3, FINITE_THREE, fused, 0, HALF),
        ("ldexp(a, b)", [HALF, INT], WITH_INT, math.ldexp, 0, HALF),
        ("pown(a, b)", [HALF, INT], WITH_INT, math.pow, 4, HALF),
        ("rootn(a, b)", [HALF, INT], WITH_INT, root, 4, HALF),
        ("ilogb(a)", [HALF], ONE, exponent, 0, INT),
        ("fract(a, &out)", [HALF], ONE, fraction_part, 0, HALF),
        ("(fract(a, &out), out)", [HALF], ONE, whole(math.floor), 0, HALF),
        ("modf(a, &out)", [HALF], ONE, lambda x: math.modf(x)[0], 0, HALF),
        ("(modf(a, &out), out)", [HALF], ONE, lambda x: math.modf(x)[1], 0, HALF),
        ("sincos(a, &out)", [HALF], ONE, math.sin, 2, HALF),
        ("(sincos(a, &out), out)", [HALF], ONE, math.cos, 2, HALF),
        ("frexp(a, {whole})", [HALF], ONE, lambda x: math.frexp(x)[0], 0, HALF),
        ("(frexp(a, &out), out)", [HALF], ONE, lambda x: math.frexp(x)[1], 0, INT),
        ("remquo(a, b, {whole})", [HALF] * 2, TWO, math.remainder, 0, HALF),
        ("clamp(a, min(b, c), max(b, c))", [HALF] * 3, FINITE_THREE, lambda *three: sorted(three)[1], 0, HALF),
    ]:
        add(call, parameters, arguments, reference, ulps, result, length)
for call, holds in PREDICATES.items():
    add(call, [HALF] * 2, TWO, holds, 0, INT, length=1)
    add(call, [HALF] * 2, TWO, lambda x, y, holds=holds: -holds(x, y), 0, SHORT, length=2)
# SYCL's `half` is `_Float16`.
for name, reference in [("exp", math.exp), ("floor", whole(math.floor))]:
    declaration = spirv("_Float16", f"ocl_{name}", "_Float16")
    add(f"__spirv_ocl_{name}((_Float16)a)", [HALF], ONE, reference, 2, length=1, declaration=declaration)
check_all(cases, ["sm_80"])
