# RUN: python3 %s
"""NVIDIA's images are read, written and queried as a peer's are, in each format and kind that the peer has."""

import math
from random import Random

from checks import Checks
from comparison import Comparison
from images import KINDS, Image, all_formats, as_four, colors_within
from opencl import oclgrind
from values import FLOAT, INT, UINT, Buffer

KERNELS = """
kernel void read{suffix}_{kind.name}(global {color} *colors, global int4 *positions, read_only {kind} image) {{
    size_t i = get_global_id(0);
    colors[i] = read_image{suffix}(image, positions[i].{kind.coordinates});
}}
kernel void write{suffix}_{kind.name}(write_only {kind} image, global int4 *positions, global {color} *colors) {{
    size_t i = get_global_id(0);
    write_image{suffix}(image, positions[i].{kind.coordinates}, colors[i]);
}}
"""
COLORS = {"f": FLOAT.vector(4), "i": INT.vector(4), "ui": UINT.vector(4)}
# Oclgrind has no depth images.
PLAIN_KINDS = [kind for kind in KINDS if not kind.is_depth]


def queries(kind):
    names = ["width(image)", "channel_order(image)", "channel_data_type(image)"]
    if kind.axes >= 2:
        names += ["height(image)", "dim(image).x", "dim(image).y"]
    if kind.axes == 3:
        names += ["depth(image)", "dim(image).z", "dim(image).w"]
    return [*names, "array_size(image)"] if kind.is_array else names


def kernels(kind):
    stores = "".join(f"*out++ = get_image_{query};" for query in queries(kind))
    source = f"kernel void query_{kind.name}(global int *out, read_only {kind} image) {{ {stores} }}"
    return source + "".join(KERNELS.format(kind=kind, suffix=suffix, color=color) for suffix, color in COLORS.items())


def any_channel(format_):
    if "NORM" in format_.data_type:
        return random.choice([math.inf, 1, -1, 0.002, *[random.uniform(-1.2, 1.2)] * 10])
    channel = format_.color_type.vector(1).any_value(random)
    return channel if format_.suffix == "f" else channel >> random.choice([0, 15, 23, 26])


def check(kind, format_):
    what, color = f"{format_} in {kind}", format_.color_type
    image, positions = Image(kind, format_, random), kind.positions()
    names = queries(kind)
    comparison.run(what, f"query_{kind.name}", (1,), (1,), Buffer.unwritten(INT, len(names)), image, labels=names)

    arguments = [Buffer.unwritten(color, len(positions)), Buffer(INT.vector(4), list(map(as_four, positions))), image]
    matches = colors_within(2**-23 if "NORM" in format_.data_type else 0)
    kernel = f"read{format_.suffix}_{kind.name}"
    comparison.run(f"a read of {what}", kernel, (1,), (len(positions),), *arguments, matches=matches)

    # Every other texel, so that a store that is too wide shows.
    positions = positions[::2]
    colors = Buffer(color, [[any_channel(format_) for _ in range(4)] for _ in positions])
    arguments = [
        Image(kind, format_, random, "write_only"),
        Buffer(INT.vector(4), list(map(as_four, positions))),
        colors,
    ]
    comparison.run(f"a write of {what}", f"write{format_.suffix}_{kind.name}", (1,), (len(positions),), *arguments)


# PoCL has half as many formats, and gives the wrong alpha for some.
peer = oclgrind()
checks, random = Checks(), Random(1)
comparison = Comparison(checks, "".join(map(kernels, PLAIN_KINDS)), peer, ["sm_80"], share=0.03)
for kind in PLAIN_KINDS:
    supported = peer.formats(kind)
    for format_ in all_formats():
        if format_.codes in supported:
            check(kind, format_)
checks.finish()
