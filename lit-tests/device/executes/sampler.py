# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""NVIDIA's sampler, for each addressing mode, filter and kind of image, against the specification's formulas."""

import ctypes
import itertools
import math
from random import Random

from checks import Checks
from images import PLANE, SAMPLED_KINDS, Format, Image, as_four, colors_within
from simulator.program import Program
from values import FLOAT, INT, Buffer

MODES = {"NONE": 0, "CLAMP_TO_EDGE": 2, "CLAMP": 4, "REPEAT": 6, "MIRRORED_REPEAT": 8}
FILTERS = {"NEAREST": 0x10, "LINEAR": 0x20}
SAMPLERS = [
    (normalized, mode, filter_)
    for normalized, mode, filter_ in itertools.product([False, True], MODES, FILTERS)
    if normalized or "REPEAT" not in mode
]
FORMATS = [
    Format("RGBA", "FLOAT"),
    Format("R", "UNORM_INT8"),
    Format("BGRA", "UNORM_INT8"),
    Format("RG", "SIGNED_INT16"),
    Format("RGBA", "UNSIGNED_INT8"),
]
DEPTH_FORMATS = [Format("DEPTH", "FLOAT"), Format("DEPTH", "UNORM_INT16")]
POINTS = 64


def single(value):
    return ctypes.c_float(value).value


def taps(s, size, normalized, mode, filter_):
    """The texels on one axis, with their weights."""
    if mode == "REPEAT":
        u = single(s - math.floor(s)) * size
    elif mode == "MIRRORED_REPEAT":
        u = abs(s - 2 * round(s / 2)) * size
    else:
        u = s * size if normalized else s

    if filter_ == "NEAREST":
        found = [(math.floor(u), 1)]
    else:
        first = math.floor(u - 0.5)
        found = [(first, 1 - (u - 0.5 - first)), (first + 1, u - 0.5 - first)]

    if mode == "REPEAT":
        return [(index % size, weight) for index, weight in found]
    if mode in ["MIRRORED_REPEAT", "CLAMP_TO_EDGE"]:
        return [(min(max(index, 0), size - 1), weight) for index, weight in found]
    return found


def sample(image, point, sampler):
    kind = image.kind
    axes = [taps(point[axis], kind.sizes[axis], *sampler) for axis in range(kind.axes)]
    if kind.is_array:
        axes.append([(min(max(round(point[-1]), 0), kind.sizes[-1] - 1), 1)])
    total = [0, 0, 0, 0]
    for corner in itertools.product(*axes):
        position, weights = zip(*corner, strict=True)
        if position in image.texels:
            color = image.color_at(position)
        elif sampler[1] == "NONE":
            return None
        else:
            color = image.format.border()
        total = [channel + math.prod(weights) * part for channel, part in zip(total, color, strict=True)]
    return (total[0], None, None, None) if kind.is_depth else tuple(total)


def any_coordinate(size, normalized, mode):
    """Sixteenths are exact in every step, and often lie on the edge or the middle of a texel."""
    end = 1 if normalized else size
    if mode != "NONE" and random.random() < 0.3:
        return random.choice([0, end, -(2**-30), 2**40, -(2**40), random.randint(-50, 50) * end / 16])
    return random.randint(-2, 16 * end + 2) / 16


def any_point(kind, sampler, type_):
    if type_ == INT:
        return [random.randint(-1, size) for size in kind.sizes]
    point = [any_coordinate(size, *sampler[:2]) for size in kind.sizes[: kind.axes]]
    return [*point, random.randint(-4, 4 * kind.sizes[-1] + 4) / 4] if kind.is_array else point


def kernel(name, kind, format_, type_, sampler="sampler"):
    color = format_.color_type
    return f"""
        kernel void {name}(global {color} *colors, global {type_}4 *points, {kind} image, sampler_t sampler) {{
            size_t i = get_local_id(0);
            colors[i] = read_image{format_.suffix}(image, {sampler}, points[i].{kind.coordinates});
        }}"""


def spelled_out(normalized, mode, filter_):
    return f"CLK_NORMALIZED_COORDS_{str(normalized).upper()} | CLK_ADDRESS_{mode} | CLK_FILTER_{filter_}"


def is_defined(sampler, format_, type_):
    normalized, _, filter_ = sampler
    if type_ == INT:
        return not normalized and filter_ == "NEAREST"
    return format_.suffix == "f" or filter_ == "NEAREST"


kernels, runs = {}, []
for kind, type_, sampler in itertools.product(SAMPLED_KINDS, [INT, FLOAT], SAMPLERS):
    for format_ in DEPTH_FORMATS if kind.is_depth else FORMATS:
        if not is_defined(sampler, format_, type_):
            continue
        name = f"read{format_.suffix}_{kind.name}_at_{type_}"
        kernels[name] = kernel(name, kind, format_, type_)
        runs.append((name, kind, format_, type_, sampler))
        if kind == PLANE and format_.suffix == "f":
            name += f"_constant{SAMPLERS.index(sampler)}"
            constant = f"constant sampler_t {name}_sampler = {spelled_out(*sampler)};"
            kernels[name] = constant + kernel(name, kind, format_, type_, f"{name}_sampler")
            runs.append((name, kind, format_, type_, sampler))

checks, random = Checks(), Random(1)
program = Program("".join(kernels.values()), "sm_80")
for name, kind, format_, type_, sampler in runs:
    image = Image(kind, format_, random)
    points = [any_point(kind, sampler, type_) for _ in range(POINTS)]
    colors = Buffer.unwritten(format_.color_type, POINTS)
    bits = 0 if "constant" in name else sampler[0] | MODES[sampler[1]] | FILTERS[sampler[2]]
    inputs = [Buffer(type_.vector(4), list(map(as_four, points))), image, ctypes.c_uint64(bits)]
    program.launch(name, (1,), (POINTS,), colors, *inputs)
    expected = [sample(image, point, sampler) for point in points]
    checks.compare(f"{name} of {format_} by {sampler}", colors.read(), expected, colors_within(4e-6), points)
checks.finish()
