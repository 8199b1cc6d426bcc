"""Builds OpenCL C with `inkpass-opt --gpu`, loads the result into this process and launches its kernels."""

import ctypes
import functools
import os
import subprocess
import tempfile
from pathlib import Path

from .retarget import retarget

LANES = {"sm_80": 32, "gfx90a": 64, "gfx1030": 32}
if int(os.environ["LLVM_MAJOR"]) < 22:
    del LANES["sm_80"]
# Clang's header declares their builtins only where it finds the macro.
EXTENSIONS = [
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "__opencl_c_work_group_collective_functions",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
]
PRELUDE = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define OVERLOADED __attribute__((overloadable))
#define LOCAL_INDEX ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define GROUP_INDEX ((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0))
#define GROUP_SIZE (get_local_size(0) * get_local_size(1) * get_local_size(2))
#define INDEX (GROUP_INDEX * GROUP_SIZE + LOCAL_INDEX)
"""


class LaunchError(Exception):
    """The kernel did what a GPU leaves undefined."""


def run(*command, text=None, folder=None):
    return subprocess.run(command, input=text, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


@functools.cache
def scratch_folder():
    return tempfile.TemporaryDirectory()


@functools.cache
def runtime_objects():
    folder = Path(scratch_folder().name)
    sources = sorted((Path(__file__).parent / "runtime").glob("*.c"))
    run("clang", "-O1", "-fPIC", "-Wall", "-Werror", "-c", *sources, folder=folder)
    return [folder / f"{source.stem}.o" for source in sources]


@functools.cache
def compile_for_gpu(source, gpu, level, *flags):
    if gpu.startswith("sm_"):
        target = ["--target=nvptx64-nvidia-cuda", f"-march={gpu}", "--cuda-feature=+ptx80"]
    else:
        target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}"]
    language = ["-x", "cl", "-cl-std=CL3.0", "-Xclang", "-cl-ext=+all", *(f"-D{name}=1" for name in EXTENSIONS)]
    # The tool optimizes anyway, and doing it twice would only take longer.
    output = [level, "-Xclang", "-disable-llvm-passes", "-nogpulib", "-emit-llvm", "-S", "-o", "-"]
    module = run("clang", *target, *language, *output, "-", text=PRELUDE + source)
    return run("inkpass-opt", f"--gpu={gpu}", level, *flags, "-S", "-", text=module)


def load_on_host(module):
    folder = Path(tempfile.mkdtemp(dir=scratch_folder().name))
    run("llc", "-O0", "-relocation-model=pic", "-filetype=obj", "-o", folder / "kernels.o", text=retarget(module))
    link = ["-shared", "-Wl,--no-undefined", "-Wl,-Bsymbolic", "-o", folder / "kernels.so"]
    run("clang", *link, folder / "kernels.o", *runtime_objects(), "-lm")
    return ctypes.CDLL(str(folder / "kernels.so"))


def three(sizes):
    return (*sizes, 1, 1)[:3]


class Program:
    engine = "simulator"

    def __init__(self, source, gpu, level="-O2", flags=()):
        self.gpu = gpu
        self.lanes = LANES[gpu]
        self.library = load_on_host(compile_for_gpu(source, gpu, level, *flags))
        self.library.simulator_launch.restype = ctypes.c_char_p
        self.library.simulator_take_output.restype = ctypes.c_char_p

    def launch(self, kernel, groups, group_size, *arguments):
        """An argument is a value of ctypes, or has one as its `argument`. Returns what the kernel printed."""
        values = [getattr(argument, "argument", argument) for argument in arguments]
        addresses = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
        grid = (ctypes.c_uint32 * 8)(*three(groups), *three(group_size), len(group_size), self.lanes)
        if failure := self.library.simulator_launch(self.library[f"launch_{kernel}"], addresses, grid):
            raise LaunchError(f"{kernel} on {self.gpu}: {failure.decode()}")
        return self.library.simulator_take_output().decode()
