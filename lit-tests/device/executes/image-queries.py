# REQUIRES: llvm-22-or-later
# RUN: python3 %s
"""NVIDIA's images tell their sizes and their format, for every kind and access."""

import itertools
from random import Random

from checks import Checks
from images import KINDS, Format, Image
from simulator.program import Program
from values import INT, Buffer

FORMAT = Format("RG", "HALF_FLOAT")


def answers(image):
    width, height, depth, layers = image.kind.extent
    expected = {"width(image)": width, "channel_order(image)": 0x10B2, "channel_data_type(image)": 0x10DD}
    if image.kind.axes >= 2:
        expected |= {"height(image)": height, "dim(image).x": width, "dim(image).y": height}
    if image.kind.axes == 3:
        expected |= {"depth(image)": depth, "dim(image).z": depth, "dim(image).w": 0}
    if image.kind.is_array:
        expected["array_size(image)"] = layers
    return expected


images, source = {}, ""
for kind, access in itertools.product(KINDS, ["read_only", "write_only", "read_write"]):
    name = f"{access}_{kind.name}"
    images[name] = Image(kind, FORMAT, Random(1), access)
    stores = "".join(f"*out++ = get_image_{query};" for query in answers(images[name]))
    source += f"kernel void {name}(global int *out, {access} {kind} image) {{ {stores} }}\n"

checks = Checks()
program = Program(source, "sm_80")
for name, image in images.items():
    expected = answers(image)
    out = Buffer.unwritten(INT, len(expected))
    program.launch(name, (1,), (1,), out, image)
    checks.compare(name, out.read(), expected.values(), inputs=list(expected))
checks.finish()
