# RUN: python3 %s
"""SPIR-V's integer functions take their signs from their names, and give what a peer's OpenCL C does."""

import itertools
from random import Random

from checks import Checks
from collectives import spirv
from comparison import Comparison, Row, Table
from opencl import pocl
from values import CHAR, INT, LONG, SHORT, UCHAR, UINT, ULONG, USHORT

OPERANDS = {"abs": 1, "mad_hi": 3, "mad_sat": 3}
OPERANDS |= dict.fromkeys(["abs_diff", "max", "min", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi"], 2)

declarations, tables = "", []
for signed, unsigned in [(CHAR, UCHAR), (SHORT, USHORT), (INT, UINT), (LONG, ULONG)]:
    table = Table(f"integers_{unsigned}", unsigned, [unsigned] * 3)
    for name, count in OPERANDS.items():
        for sign, meant in [("s", signed), ("u", unsigned)]:
            declarations += spirv(unsigned, f"ocl_{sign}_{name}", *[unsigned] * count)
            stand_in = f"{name}({', '.join(f'({meant}){operand}' for operand in 'abc'[:count])})"
            table.rows.append(Row(f"__spirv_ocl_{sign}_{name}({', '.join('abc'[:count])})", stand_in=stand_in))
    vectors = ", ".join(f"({signed}3)(0, 0, {operand})" for operand in "abc")
    table.rows += [Row(f"mad_sat({vectors}).z"), Row(f"mad_hi({vectors}).z"), Row(f"abs(({signed}3)(0, 0, a)).z")]
    for name, stand_in in {
        "BitCount": "popcount(a)",
        "ocl_clz": "clz(a)",
        "SatConvertSToU_Ruchar": f"convert_uchar_sat(({signed})a)",
        "SatConvertUToS_Rchar": "convert_char_sat(a)",
    }.items():
        declarations += spirv(name.partition("_R")[2] or unsigned, name, unsigned)
        table.rows.append(Row(f"__spirv_{name}(a)", stand_in=stand_in))
    tables.append(table)

checks, random = Checks(), Random(1)
source = f"#ifndef PEER\n{declarations}\n#endif\n" + "".join(map(str, tables))
comparison = Comparison(checks, source, pocl(), ["sm_80", "gfx90a"])
for table in tables:
    type_ = table.result
    marks = [0, 1, type_.highest // 2, type_.highest // 2 + 1, type_.highest]
    others = [[type_.any_value(random) >> random.randrange(type_.bits) for _ in "abc"] for _ in range(65)]
    others += [[type_.any_value(random) for _ in "abc"] for _ in range(66)]
    comparison.run_elementwise(table, *zip(*itertools.product(marks, repeat=3), *others, strict=True))
checks.finish()
