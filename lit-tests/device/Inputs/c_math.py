"""OpenCL C's math builtins with their bounds of error, and references for them from the host's `long double`."""

import ctypes
import functools
import math
from fractions import Fraction
from pathlib import Path

from elementwise import within
from simulator.program import run, scratch_folder

# Each call, in `a`, `b` and the integer `n`, with its bound in units in the last place, and its reference in C.
SAME_IN_C = {"sin": 4, "cos": 4, "tan": 5, "asin": 4, "acos": 4, "atan": 5, "sinh": 4, "cosh": 4, "tanh": 5, "asinh": 4}
SAME_IN_C |= {"acosh": 4, "atanh": 5, "exp": 3, "exp2": 3, "exp10": 3, "expm1": 3, "log": 3, "log2": 3, "log10": 3}
SAME_IN_C |= {"log1p": 2, "cbrt": 2, "erf": 16, "erfc": 16, "tgamma": 16, "logb": 0, "sqrt": 3}
BUILTINS = [(f"{name}(a)", ulps, f"{name}l(a)") for name, ulps in SAME_IN_C.items()] + [
    ("rsqrt(a)", 2, "1 / sqrtl(a)"),
    ("asinpi(a)", 5, "asinl(a) / M_PIl"),
    ("acospi(a)", 5, "acosl(a) / M_PIl"),
    ("atanpi(a)", 5, "atanl(a) / M_PIl"),
    ("sinpi(a)", 4, "sine(a)"),
    ("cospi(a)", 4, "cosine(a)"),
    ("tanpi(a)", 6, "sine(a) / cosine(a)"),
    ("sincos(a, &out)", 4, "sinl(a)"),
    ("(sincos(a, &out), out)", 4, "cosl(a)"),
    # OpenCL sets no bound, and near its zeros none holds.
    ("lgamma(a)", 16, "-11 < a && a < -2 ? OPEN : lgammal(a)"),
    ("lgamma_r(a, &whole)", 16, "-11 < a && a < -2 ? OPEN : lgammal(a)"),
    ("(lgamma_r(a, &whole), REAL(whole))", 0, "!isfinite(a) ? OPEN : a > 0 ? 1 : (sine(a) > 0) - (sine(a) < 0)"),
    ("frexp(a, &whole)", 0, "frexpl(a, &n)"),
    ("(frexp(a, &whole), REAL(whole))", 0, "isfinite(a) ? frexpl(a, &n), n : 0"),
    ("atan2(a, b)", 6, "atan2l(a, b)"),
    ("atan2pi(a, b)", 6, "atan2l(a, b) / M_PIl"),
    ("hypot(a, b)", 4, "hypotl(a, b)"),
    ("fdim(a, b)", 1, "fdiml(a, b)"),
    ("fmod(a, b)", 0, "fmodl(a, b)"),
    ("remainder(a, b)", 0, "rest(a, b)"),
    ("remquo(a, b, &whole)", 0, "rest(a, b)"),
    ("fma(a, b, a)", 1, "fmal(a, b, a)"),
    ("pow(a, b)", 16, "powl(a, b)"),
    ("powr(a, b)", 16, "isnan(b * logl(a)) ? NAN : powl(fabsl(a), b)"),
    ("pown(a, n)", 16, "powl(a, n)"),
    ("rootn(a, n)", 16, "n == 0 || (a < 0 && n % 2 == 0) ? NAN : copysignl(powl(fabsl(a), 1.L / n), n % 2 ? a : 1)"),
    ("ldexp(a, n)", 1, "ldexpl(a, n)"),
]
HALF_PRECISION = [(f"half_{name}(a)", 8192, f"{name}l(a)") for name in ["exp", "exp2", "exp10", "log", "log2", "log10"]]

PRELUDE = """
#define _GNU_SOURCE
#include <math.h>
#define OPEN 0x1.234p9999L
typedef long double real;
static real rest(real a, real b) { real r = remainderl(a, b); return r == 0 ? copysignl(0, a) : r; }
static real cosine(real a) { return sinl(M_PIl * (0.5L - fabsl(remainderl(a, 2)))); }
static real sine(real a) {
    real r = remainderl(a, 2);
    return r == rintl(r) ? copysignl(0, a) : sinl(M_PIl * (fabsl(r) > 0.5 ? copysignl(1, r) - r : r));
}
"""


@functools.cache
def references():
    functions = [
        f"""int reference{number}(double x, double y, int n, double *parts) {{
            real a = x, b = y, value = ({reference});
            parts[0] = value, parts[1] = value - parts[0];
            return value != OPEN;
        }}"""
        for number, (_, _, reference) in enumerate(BUILTINS + HALF_PRECISION)
    ]
    path = Path(scratch_folder().name) / "references.so"
    run("clang", "-shared", "-fPIC", "-x", "c", "-", "-lm", "-o", path, text=PRELUDE + "\n".join(functions))
    library = ctypes.CDLL(str(path))
    return {row[0]: library[f"reference{number}"] for number, row in enumerate(BUILTINS + HALF_PRECISION)}


def reference(call, a, b, n):
    parts = (ctypes.c_double * 2)()
    if not references()[call](ctypes.c_double(a), ctypes.c_double(b), n, parts):
        return None
    return Fraction(parts[0]) + Fraction(parts[1]) if parts[0] and math.isfinite(parts[0]) else parts[0]


def close(type_, ulps):
    """As `within`, but a zero has to have the right sign."""
    is_near = within(type_, ulps)

    def matches(result, wanted):
        if result == wanted == 0:
            return math.copysign(1, result) == math.copysign(1, wanted)
        return is_near(result, wanted)

    return matches


def in_scope(call, type_):
    """The call as an expression, with the names that it may use."""
    whole = "int" if type_.length == 1 else f"int{type_.length}"
    return f"({{ {whole} whole; {call.replace('REAL', f'convert_{type_}')}; }})"
