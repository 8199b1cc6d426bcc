#!/usr/bin/env python3
"""Launches `blur` and its twin on an NVIDIA GPU from a kernel manifest, and checks them against NumPy.

usage: launch.py [IMAGE MANIFEST]   (by default, what scripts/demo wrote)
"""

import json
import sys
from pathlib import Path
from typing import Any

GROUP = 64
LENGTH = 1024
DEMO = Path(__file__).resolve().parents[2] / "target/demo"


def lay_out(kernel: dict[str, Any], given: list[Any], offset: int) -> tuple[list[Any], int]:
    """The arguments of a launch, and its bytes of shared memory. A local buffer is given as its size."""
    import numpy

    values = iter(given)
    arguments: list[Any] = []
    shared = 0
    for parameter in kernel["parameters"]:
        if parameter["kind"] == "global-offset":
            # CuPy passes an array of one structure by value.
            arguments.append(numpy.array([(offset, 0, 0)], dtype="u4,u4,u4"))
        elif parameter["kind"] == "shared-offset":
            shared += -shared % parameter["buffer_alignment"]
            arguments.append(numpy.uint32(shared))
            shared += next(values)
        else:
            arguments.append(next(values))
    return arguments, shared


def main() -> int:
    try:
        import cupy
        import numpy

        card = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    except (ImportError, RuntimeError) as cause:
        print(f"Nothing was launched: this needs an NVIDIA GPU, CuPy and NumPy ({cause}).")
        return 0

    image, manifest = sys.argv[1:] or [str(DEMO / "blur.ptx"), str(DEMO / "blur.ptx.json")]
    module = cupy.RawModule(path=image)
    blur = next(kernel for kernel in json.loads(Path(manifest).read_text())["kernels"] if kernel["name"] == "blur")
    row = numpy.random.default_rng(0).random(LENGTH, dtype=numpy.float32)
    padded = numpy.pad(row, 1, mode="edge")
    blurred = (padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4

    for kernel, offset in [(blur, 0), (blur["twin"], 4 * GROUP)]:
        result = cupy.zeros(LENGTH, dtype=cupy.float32)
        arguments, shared = lay_out(kernel, [cupy.asarray(row), result, 4 * (GROUP + 2), numpy.int32(LENGTH)], offset)
        groups = (LENGTH - offset) // GROUP
        module.get_function(kernel["name"])((groups,), (GROUP,), tuple(arguments), shared_mem=shared)
        expected = numpy.where(numpy.arange(LENGTH) >= offset, blurred, 0)
        numpy.testing.assert_allclose(result.get(), expected, rtol=1e-6)
        print(f"{kernel['name']} at offset {offset} matches NumPy on {card}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
