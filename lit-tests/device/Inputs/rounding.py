"""Exact rounding to OpenCL C's types, and the values at which a conversion goes wrong."""

import math
import struct
from fractions import Fraction

MODES = {"rte": round, "rtz": math.trunc, "rtp": math.ceil, "rtn": math.floor}
# The bits of the significand, and the largest exponent.
FLOAT_FORMATS = {"half": (11, 15), "float": (24, 127), "double": (53, 1023)}


def unit_in_last_place(type_, value):
    digits, largest_exponent = FLOAT_FORMATS[type_.scalar]
    exponent = math.frexp(value)[1] - 1 if value else -largest_exponent
    if abs(value) < Fraction(2) ** exponent:
        # `frexp` rounded it up to a power of two.
        exponent -= 1
    return Fraction(2) ** (max(exponent, 1 - largest_exponent) - digits + 1)


def largest_finite(type_):
    digits, largest_exponent = FLOAT_FORMATS[type_.scalar]
    return math.ldexp(2**digits - 1, largest_exponent - digits + 1)


def to_float(type_, value, mode="rte"):
    if value == 0 or not math.isfinite(value):
        return float(value)
    unit = unit_in_last_place(type_, value)
    rounded = MODES[mode](Fraction(value) / unit) * unit
    if abs(rounded) > largest_finite(type_):
        overflows = mode in ["rte", "rtp" if value > 0 else "rtn"]
        rounded = math.inf if overflows else largest_finite(type_)
    return math.copysign(rounded, value)


def to_integer(type_, value, mode, saturates):
    """None where the result is undefined."""
    if math.isnan(value):
        return 0 if saturates else None
    rounded = value if math.isinf(value) else MODES[mode](value)
    if saturates:
        return min(max(rounded, type_.lowest), type_.highest)
    if isinstance(value, int):
        return type_.wrap(value)
    return rounded if type_.lowest <= rounded <= type_.highest else None


def any_bits(type_, random):
    return struct.unpack(type_.code, random.randbytes(type_.bits // 8))[0]


def hard_values(type_, random):
    """Ties and limits of the narrower types, and their neighbours in this one."""
    marks = [0, 0.5, 1, 1.5, 2.5, 2049, 2051, 65504, 65520, 1 + 2**-11, 2**-14, 2**-24, 2**-25, 3 * 2**-25, 2**-40]
    marks += [2**24 + 1, 2**40 + 2**16, 2**53 + 1, 1 + 2**-24, *(2**bits for bits in [7, 8, 15, 16, 31, 32, 63, 64])]
    marks += [-mark for mark in marks]
    if not type_.is_float:
        values = [type_.wrap(mark + step) for mark in marks if isinstance(mark, int) for step in [-1, 0, 1]]
        return sorted(set(values)) + [type_.any_value(random) >> random.randrange(type_.bits) for _ in range(30)]
    values = [-0.0, math.inf, -math.inf, math.nan]
    for mark in marks:
        nudge = Fraction(1, 2**2000) if mark else 0
        values += [to_float(type_, Fraction(mark) - nudge, "rtn"), to_float(type_, mark)]
        values.append(to_float(type_, Fraction(mark) + nudge, "rtp"))
    return values + [type_.any_value(random) for _ in range(20)] + [any_bits(type_, random) for _ in range(20)]
