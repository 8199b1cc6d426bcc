"""Stands in for the inline assembly of libdevice: two approximations, and the wide integers that reduce an angle."""

import re


def wide(name, bits, count, steps):
    """A function of `count` words, widened to `%w0` and so on, that gives the low and the high word of `%wide`."""
    word, both, pair = f"i{bits}", f"i{2 * bits}", f"{{ i{bits}, i{bits} }}"
    lines = [f"define internal {pair} @{name}({', '.join(f'{word} %a{index}' for index in range(count))}) {{"]
    lines += [f"%w{index} = zext {word} %a{index} to {both}" for index in range(count)]
    lines += [step.format(both) for step in steps]
    lines += [f"%low = trunc {both} %wide to {word}", f"%top = lshr {both} %wide, {bits}"]
    lines += [f"%high = trunc {both} %top to {word}", f"%first = insertvalue {pair} poison, {word} %low, 0"]
    return "\n".join([*lines, f"%pair = insertvalue {pair} %first, {word} %high, 1", f"ret {pair} %pair", "}"])


MULTIPLY_ADD = ["%product = mul {} %w0, %w1", "%wide = add {} %product, %w2"]
JOIN = ["%x1 = shl {} %w1, 64", "%x = or {} %x1, %w0", "%y1 = shl {} %w3, 64", "%y = or {} %y1, %w2"]
# Something in the assembly's text, its constraints, and the function to call.
STAND_INS = [
    ("rcp.approx.ftz.f32", "=f,f", "declare float @ptx_rcp_approx_ftz_f32(float)"),
    ("rsqrt.approx.ftz.f64", "=d,d", "declare double @ptx_rsqrt_approx_ftz_f64(double)"),
    ("mad.lo.cc", "=r,=r,r,r,r", wide("ptx_mad_32", 32, 3, MULTIPLY_ADD)),
    ("mad.lo.cc", "=l,=l,l,l,l", wide("ptx_mad_64", 64, 3, MULTIPLY_ADD)),
    ("mul.lo", "=l,=l,l,l", wide("ptx_mul_64", 64, 2, ["%wide = mul {} %w0, %w1"])),
    ("add.cc", "=l,=l,l,l,l,l", wide("ptx_add_128", 64, 4, [*JOIN, "%wide = add {} %x, %y"])),
    ("sub.cc", "=l,=l,l,l,l,l", wide("ptx_sub_128", 64, 4, [*JOIN, "%wide = sub {} %x, %y"])),
]


def replace_assembly(module):
    for text, constraints, function in STAND_INS:
        module, count = re.subn(f'asm "[^"]*{text}[^"]*", "{constraints}"', re.search(r"@\w+", function)[0], module)
        if count:
            module += function + "\n"
    return module
