# RUN: python3 %s
"""Saturating conversions, and loads and stores of `half`, round as a peer's do."""

from random import Random

from checks import Checks
from collectives import spirv
from comparison import Comparison, Row, Table
from opencl import pocl
from rounding import MODES, hard_values
from values import DOUBLE, FLOAT, INTEGERS, ULONG

SUFFIXES = ["", *(f"_{mode}" for mode in MODES)]

declarations, tables = "", []
for source in [FLOAT, DOUBLE]:
    table = Table(f"saturate_{source}", ULONG, [source])
    for result in INTEGERS:
        for suffix in SUFFIXES:
            call = f"convert_{result}_sat{suffix}(a)"
            name = f"ConvertFTo{'S' if result.is_signed else 'U'}_R{result}_sat{suffix}"
            declarations += spirv(result, name, source)
            table.rows += [Row(call), Row(f"__spirv_{name}(a)", stand_in=call)]
            table.rows.append(Row(f"convert_{result}3_sat{suffix}(({source}3)(1, -a, a)).z"))
    tables.append(table)

    # PoCL has no cl_khr_fp16, so a `half` is held in a `ushort`.
    table = Table(f"narrow_{source}", FLOAT, [source], variables="ushort4 bits; half *stored = (half *)&bits;")
    for suffix in SUFFIXES:
        call = f"(vstore_half{suffix}(a, 0, stored), vload_half(0, stored))"
        table.rows += [Row(call), Row(f"convert_float(convert_half{suffix}(a))", stand_in=call)]
        table.rows.append(Row(f"(vstore_half3{suffix}(({source}3)(1, -a, a), 0, stored), vload_half3(0, stored).z)"))
        table.rows.append(
            Row(f"(vstorea_half4{suffix}(({source}4)(1, -a, a, 2), 0, stored), vloada_half4(0, stored).y)")
        )
    tables.append(table)

checks, random = Checks(), Random(1)
comparison = Comparison(checks, declarations + "".join(map(str, tables)), pocl(), ["sm_80", "gfx90a"])
for table in tables:
    comparison.run_elementwise(table, hard_values(table.parameters[0], random))
checks.finish()
