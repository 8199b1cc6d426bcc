# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""NVIDIA's images round and saturate a color into its texel, for every format, kind and access."""

import math
from random import Random

from checks import Checks
from images import KINDS, Format, Image, all_formats, as_four, colors_within
from simulator.program import Program
from values import FLOAT, HALF, INT, Buffer

KERNEL = """
kernel void {name}(global {color} *colors, global int4 *positions, {access} {kind} image) {{
    size_t i = get_local_id(0);
    write_image{suffix}(image, positions[i].{kind.coordinates}, colors[i]{channels});
}}
"""
DEPTH_FORMATS = [Format("DEPTH", "FLOAT"), Format("DEPTH", "UNORM_INT16")]


def any_channel(format_, color):
    if "NORM" in format_.data_type:
        return random.choice([math.nan, math.inf, 1, -1, 0.002, *[random.uniform(-1.2, 1.2)] * 10])
    if color.is_float:
        return FLOAT.any_value(random)
    return color.vector(1).any_value(random) >> random.choice([0, 15, 23, 26])


def to_srgb(value):
    return 12.92 * value if value < 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055


def stored(format_, color):
    """Normalized channels before they are rounded."""
    named = dict(zip("rgba", color, strict=True))
    if format_.code in "ef":
        return format_.unpack(format_.pack([named[channel] for channel in format_.channels]))
    texel = []
    for channel, (low, high) in zip(format_.channels, format_.limits(), strict=True):
        value = named.get(channel)
        if value is not None:
            if "NORM" in format_.data_type:
                value = 0 if math.isnan(value) else value
                value = high * (to_srgb(value) if format_.order.startswith("s") and channel != "a" else value)
            value = min(max(value, low), high)
        texel.append(value)
    return texel


kernels, runs = {}, []


def add(kind, format_, access, as_half=False):
    suffix, color = ("h", HALF.vector(4)) if as_half else (format_.suffix, format_.color_type)
    name = f"write{suffix}_{kind.name}_{access}"
    channels = ".x" if kind.is_depth else ""
    kernels[name] = KERNEL.format(name=name, color=color, access=access, kind=kind, suffix=suffix, channels=channels)
    runs.append((name, kind, format_, access, color))


for kind in KINDS:
    for access in ["write_only", "read_write"]:
        for format_ in DEPTH_FORMATS if kind.is_depth else all_formats():
            add(kind, format_, access)
        if not kind.is_depth:
            add(kind, Format("RGBA", "HALF_FLOAT"), access, as_half=True)

checks, random = Checks(), Random(1)
program = Program("".join(kernels.values()), "sm_80")
for name, kind, format_, access, color in runs:
    image = Image(kind, format_, random, access)
    # Every other texel, so that a store that is too wide shows.
    positions = list(image.texels)[::2]
    colors = Buffer(color, [[any_channel(format_, color) for _ in range(4)] for _ in positions])
    program.launch(name, (1,), (len(positions),), colors, Buffer(INT.vector(4), list(map(as_four, positions))), image)
    expected = image.texels | {at: stored(format_, each) for at, each in zip(positions, colors.read(), strict=True)}
    # The product with the channel's highest value is itself rounded.
    matches = colors_within(0.51 if "NORM" in format_.data_type else 0)
    checks.compare(f"{name} of {format_}", image.read_texels(), expected.values(), matches, list(expected))
checks.finish()
