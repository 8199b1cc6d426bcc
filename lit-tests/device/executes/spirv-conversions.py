# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""SPIR-V's conversions round and saturate as their names say."""

import functools
import itertools
from random import Random

from collectives import spirv
from elementwise import Case, check_all
from rounding import MODES, hard_values, to_float, to_integer
from values import CHAR, DOUBLE, FLOAT, HALF, INT, LONG, SCALARS, SHORT, UCHAR, UINT, ULONG, USHORT

random = Random(1)
ARGUMENTS = {type_: [(value,) for value in hard_values(type_, random)] for type_ in SCALARS}
lengths = itertools.cycle([1, 2, 1])
cases = []


def add(operation, result, suffix, source, reference):
    length = next(lengths)
    name = f"{operation}_R{result.vector(length)}{suffix}"
    types = (result.vector(length), [source.vector(length)])
    declaration = spirv(result.vector(length), name, source.vector(length))
    cases.append(Case(f"__spirv_{name}(a)", *types, ARGUMENTS[source], reference, declaration=declaration))


def sign(type_):
    return "S" if type_.is_signed else "U"


for mode in MODES:
    for result, source in [(HALF, FLOAT), (HALF, DOUBLE), (FLOAT, DOUBLE)]:
        add("FConvert", result, f"_{mode}", source, functools.partial(to_float, result, mode=mode))
    for result, source in [(HALF, INT), (HALF, USHORT), (FLOAT, UINT), (FLOAT, LONG), (DOUBLE, ULONG)]:
        add(f"Convert{sign(source)}ToF", result, f"_{mode}", source, functools.partial(to_float, result, mode=mode))
    for result, source in [(CHAR, HALF), (INT, FLOAT), (UINT, FLOAT), (ULONG, DOUBLE)]:
        for saturation in ["", "_sat"]:
            reference = functools.partial(to_integer, result, mode=mode, saturates=bool(saturation))
            add(f"ConvertFTo{sign(result)}", result, f"{saturation}_{mode}", source, reference)

for operation, result, suffix, source in [
    ("SConvert", LONG, "", SHORT),
    ("SConvert", CHAR, "", INT),
    ("SConvert", SHORT, "_sat", LONG),
    ("UConvert", ULONG, "", UCHAR),
    ("UConvert", UCHAR, "_sat", UINT),
    ("SatConvertSToU", USHORT, "", INT),
    ("SatConvertUToS", INT, "", ULONG),
]:
    saturates = "sat" in (operation + suffix).lower()
    add(operation, result, suffix, source, functools.partial(to_integer, result, mode="rtz", saturates=saturates))
check_all(cases, ["sm_80", "gfx90a"])
