# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""NVIDIA's images give each texel's color, for every format, kind and access, and the format's border."""

from random import Random

from checks import Checks
from images import KINDS, PLANE, Format, Image, all_formats, as_four, colors_within
from simulator.program import Program
from values import HALF, INT, Buffer

KERNEL = """
constant sampler_t {name}_border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
kernel void {name}(global {color} *colors, global int4 *positions, {access} {kind} image) {{
    size_t i = get_local_id(0);
    colors[i] = read_image{suffix}(image, {sampler} positions[i].{kind.coordinates});
}}
"""
DEPTH_FORMATS = [Format("DEPTH", "FLOAT"), Format("DEPTH", "UNORM_INT16")]

kernels, runs = {}, []


def add(kind, format_, access, as_half=False, has_border=False):
    suffix, color = ("h", HALF.vector(4)) if as_half else (format_.suffix, format_.color_type)
    name = f"read{suffix}_{kind.name}_{access}_{has_border:d}"
    sampler = f"{name}_border," if has_border else ""
    kernels[name] = KERNEL.format(name=name, color=color, access=access, kind=kind, suffix=suffix, sampler=sampler)
    runs.append((name, kind, format_, access, color, has_border))


for kind in KINDS:
    for access in ["read_only", "read_write"]:
        for format_ in DEPTH_FORMATS if kind.is_depth else all_formats():
            add(kind, format_, access)
        if not kind.is_depth:
            add(kind, Format("RGBA", "HALF_FLOAT"), access, as_half=True)
for format_ in all_formats():
    add(PLANE, format_, "read_only", has_border=True)

checks, random = Checks(), Random(1)
program = Program("".join(kernels.values()), "sm_80")
for name, kind, format_, access, color, has_border in runs:
    image = Image(kind, format_, random, access)
    expected = {position: image.color_at(position) for position in image.texels}
    if has_border:
        expected |= dict.fromkeys([(-1, 0), (0, kind.sizes[1])], format_.border())
    if kind.is_depth:
        expected = {position: (color[0], None, None, None) for position, color in expected.items()}
    colors = Buffer.unwritten(color, len(expected))
    program.launch(name, (1,), (len(expected),), colors, Buffer(INT.vector(4), list(map(as_four, expected))), image)
    tolerance = 1e-6 if format_.order.startswith("s") else 2**-23 if "NORM" in format_.data_type else 0
    checks.compare(f"{name} of {format_}", colors.read(), expected.values(), colors_within(tolerance), list(expected))
checks.finish()
