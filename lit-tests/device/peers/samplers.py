# RUN: python3 %s oclgrind
# RUN: python3 %s pocl
"""NVIDIA's sampler addresses and filters as a peer's does, for each mode and kind of image."""

import itertools
import sys
from random import Random

from checks import Checks
from comparison import Comparison
from images import SAMPLED_KINDS, Format, Image, as_four, colors_within
from opencl import ADDRESS_MODES, FILTERS, Sampler, oclgrind, pocl
from values import FLOAT, INT, Buffer

KERNEL = """
kernel void {name}(global {color} *colors, global {type}4 *points, read_only {kind} image, sampler_t sampler) {{
    size_t i = get_global_id(0);
    colors[i] = read_image{suffix}(image, sampler, points[i].{kind.coordinates});
}}
"""
SAMPLERS = [
    Sampler(is_normalized, mode, filter_)
    for is_normalized, mode, filter_ in itertools.product([False, True], ADDRESS_MODES, FILTERS)
    if is_normalized or "REPEAT" not in mode
]
FORMATS = [
    Format("RGBA", "FLOAT"),
    Format("R", "UNORM_INT8"),
    Format("BGRA", "UNORM_INT8"),
    Format("RG", "SIGNED_INT16"),
    Format("RGBA", "UNSIGNED_INT8"),
]
POINTS = 64


def any_coordinate(size, sampler):
    """Sixteenths are exact in every step, and often lie on the edge or the middle of a texel."""
    end = 1 if sampler.is_normalized else size
    if sampler.mode == "NONE":
        # Every texel that is blended must lie inside.
        return end * random.randint(4, 12) / 16
    return random.choice([random.randint(-2, 16 * end + 2) / 16, random.randint(-50, 50) * end / 16])


def any_point(kind, sampler, type_):
    if type_ == INT:
        margin = int(sampler.mode != "NONE")
        return [random.randint(-margin, size - 1 + margin) for size in kind.sizes]
    point = [any_coordinate(size, sampler) for size in kind.sizes[: kind.axes]]
    return [*point, random.randint(-4, 4 * kind.sizes[-1] + 4) / 4] if kind.is_array else point


def is_defined(sampler, format_, type_):
    if type_ == INT:
        return not sampler.is_normalized and sampler.filter == "NEAREST"
    return format_.suffix == "f" or sampler.filter == "NEAREST"


def is_trusted(kind, sampler, format_):
    """Oclgrind blends the wrong texels without addressing. PoCL those of an array, and has some wrong alphas."""
    if (sampler.mode, sampler.filter) == ("NONE", "LINEAR"):
        return peer.name == "PoCL" and format_.order != "R" and not kind.is_array
    return peer.name == "Oclgrind"


peer = {"pocl": pocl, "oclgrind": oclgrind}[sys.argv[1]]()
kernels, runs = {}, []
for kind, type_, sampler, format_ in itertools.product(SAMPLED_KINDS, [INT, FLOAT], SAMPLERS, FORMATS):
    # Neither peer has depth images.
    if not kind.is_depth and is_defined(sampler, format_, type_) and is_trusted(kind, sampler, format_):
        name = f"read{format_.suffix}_{kind.name}_at_{type_}"
        kernels[name] = KERNEL.format(name=name, color=format_.color_type, type=type_, kind=kind, suffix=format_.suffix)
        runs.append((name, kind, format_, type_, sampler))

checks, random = Checks(), Random(1)
comparison = Comparison(checks, "".join(kernels.values()), peer, ["sm_80"], share=0.05)
for name, kind, format_, type_, sampler in runs:
    points = [any_point(kind, sampler, type_) for _ in range(POINTS)]
    inputs = [Buffer(type_.vector(4), list(map(as_four, points))), Image(kind, format_, random), sampler]
    arguments = [Buffer.unwritten(format_.color_type, POINTS), *inputs]
    what = f"{name} of {format_} by {sampler}"
    comparison.run(what, name, (1,), (POINTS,), *arguments, matches=colors_within(4e-6), labels=points)
checks.finish()
