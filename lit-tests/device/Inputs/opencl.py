"""A host for PoCL and Oclgrind, two other implementations of OpenCL. Their LLVMs clash, so a process loads only one."""

import ctypes
import functools
import os
import struct
import sys
import tempfile
from ctypes import byref, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass

from images import BUFFER, Image
from simulator.program import PRELUDE, scratch_folder, three
from values import Buffer

# From CL/cl.h.
DEVICE_TYPE_ALL = 0xFFFFFFFF
PROGRAM_BUILD_LOG = 0x1183
MEM_READ_WRITE, MEM_COPY_HOST_PTR = 1, 32
IMAGE_TYPES = {"2d": 0x10F1, "3d": 0x10F2, "2d_array": 0x10F3, "1d": 0x10F4, "1d_array": 0x10F5, "1d_buffer": 0x10F6}
ADDRESS_NONE, FILTER_NEAREST = 0x1130, 0x1140

# In the order of both the host's constants and the device's.
ADDRESS_MODES = ["NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"]
FILTERS = ["NEAREST", "LINEAR"]


@dataclass(frozen=True)
class Sampler:
    is_normalized: bool
    mode: str
    filter: str

    def __str__(self):
        coordinates = str(self.is_normalized).upper()
        return f"CLK_NORMALIZED_COORDS_{coordinates} | CLK_ADDRESS_{self.mode} | CLK_FILTER_{self.filter}"

    @property
    def argument(self):
        """As docs/images.md has it for NVIDIA."""
        return c_uint64(self.is_normalized | 2 * ADDRESS_MODES.index(self.mode) | 0x10 << FILTERS.index(self.filter))


@dataclass(frozen=True)
class Local:
    """A `local` parameter. Our kernels take its offset in shared memory, and a peer its size."""

    offset: int
    size: int

    @property
    def argument(self):
        return c_uint32(self.offset)


def sizes(values):
    return (c_size_t * len(values))(*values)


class Peer:
    def __init__(self, name, library, standard):
        self.name, self.standard = name, standard
        try:
            self.library = ctypes.CDLL(library)
        except OSError as error:
            sys.exit(f"cannot load {name}: {error}; run scripts/setup")
        platform, self.device = c_void_p(), c_void_p()
        self.call("GetPlatformIDs", 1, byref(platform), None)
        self.call("GetDeviceIDs", platform, c_uint64(DEVICE_TYPE_ALL), 1, byref(self.device), None)
        self.context = self.create("Context", None, 1, byref(self.device), None, None)
        self.queue = self.create("CommandQueue", self.context, self.device, c_uint64(0))

    def call(self, name, *arguments):
        if status := self.library[f"cl{name}"](*arguments):
            raise RuntimeError(f"cl{name} of {self.name} fails with {status}")

    def create(self, name, *arguments):
        function, status = self.library[f"clCreate{name}"], c_int32()
        function.restype = c_void_p
        handle = function(*arguments, byref(status))
        if status:
            raise RuntimeError(f"clCreate{name} of {self.name} fails with {status.value}")
        return c_void_p(handle)

    def formats(self, kind):
        """The codes of each order and data type that an image of this kind may have."""
        codes, count = (c_uint32 * 2 * 256)(), c_uint32()
        flags = c_uint64(MEM_READ_WRITE)
        self.call("GetSupportedImageFormats", self.context, flags, IMAGE_TYPES[kind.name], 256, codes, byref(count))
        return set(map(tuple, codes[: count.value]))

    def create_buffer(self, buffer):
        flags = c_uint64(MEM_READ_WRITE | MEM_COPY_HOST_PTR)
        return self.create("Buffer", self.context, flags, c_size_t(buffer.size), buffer.argument)

    def create_image(self, image):
        flags, texels, buffer = MEM_READ_WRITE | MEM_COPY_HOST_PTR, image.memory.argument, 0
        if image.kind == BUFFER:
            flags, texels, buffer = MEM_READ_WRITE, None, self.create_buffer(image.memory).value
        description = struct.pack("I6N2IP", IMAGE_TYPES[image.kind.name], *image.kind.extent, 0, 0, 0, 0, buffer)
        return self.create(
            "Image", self.context, c_uint64(flags), (c_uint32 * 2)(*image.format.codes), description, texels
        )

    def create_sampler(self, sampler):
        mode = ADDRESS_NONE + ADDRESS_MODES.index(sampler.mode)
        filter_ = FILTER_NEAREST + FILTERS.index(sampler.filter)
        return self.create("Sampler", self.context, sampler.is_normalized, mode, filter_)

    def send(self, argument):
        """The value that `clSetKernelArg` takes."""
        create = {Buffer: self.create_buffer, Image: self.create_image, Sampler: self.create_sampler}
        return create[type(argument)](argument) if type(argument) in create else argument

    def fetch(self, argument, handle):
        no_events = (0, None, None)
        if isinstance(argument, Buffer):
            span = (c_size_t(0), c_size_t(argument.size))
            self.call("EnqueueReadBuffer", self.queue, handle, True, *span, argument.argument, *no_events)
        elif isinstance(argument, Image):
            span = (sizes([0, 0, 0]), sizes(three(argument.kind.sizes)), c_size_t(0), c_size_t(0))
            self.call("EnqueueReadImage", self.queue, handle, True, *span, argument.memory.argument, *no_events)


@functools.cache
def pocl():
    # The loader would otherwise offer any driver that the machine has.
    os.environ["OCL_ICD_VENDORS"] = "/etc/OpenCL/vendors/pocl.icd"
    os.environ["POCL_CACHE_DIR"] = scratch_folder().name
    # Each kernel runs for a moment, so it is compiled once for all sizes, and not vectorized.
    os.environ["POCL_WORK_GROUP_SPECIALIZATION"] = "0"
    os.environ["POCL_WORK_GROUP_METHOD"] = "loops"
    return Peer("PoCL", "libOpenCL.so.1", "CL3.0")


@functools.cache
def oclgrind():
    return Peer("Oclgrind", "/usr/lib/oclgrind/liboclgrind-rt.so", "CL1.2")


def printed_by(action):
    """A peer's `printf` writes to this process's standard output."""
    sys.stdout.flush()
    saved = os.dup(1)
    with tempfile.TemporaryFile() as file:
        os.dup2(file.fileno(), 1)
        try:
            action()
        finally:
            ctypes.CDLL(None).fflush(None)
            os.dup2(saved, 1)
            os.close(saved)
        file.seek(0)
        return file.read().decode()


class PeerProgram:
    """As the simulator's `Program`. The source sees the macro `PEER`."""

    def __init__(self, source, peer):
        self.peer = peer
        text = c_char_p((PRELUDE + source).encode())
        self.program = peer.create("ProgramWithSource", peer.context, 1, byref(text), None)
        options = f"-cl-std={peer.standard} -DPEER -w".encode()
        if peer.library.clBuildProgram(self.program, 0, None, options, None, None):
            log = ctypes.create_string_buffer(1 << 20)
            peer.call(
                "GetProgramBuildInfo", self.program, peer.device, PROGRAM_BUILD_LOG, c_size_t(len(log)), log, None
            )
            raise RuntimeError(f"{peer.name} cannot build the source:\n{log.value.decode()}")

    def launch(self, name, groups, group_size, *arguments, offset=None):
        peer = self.peer
        kernel = peer.create("Kernel", self.program, name.encode())
        values = list(map(peer.send, arguments))
        for index, value in enumerate(values):
            size, address = (value.size, None) if isinstance(value, Local) else (ctypes.sizeof(value), byref(value))
            peer.call("SetKernelArg", kernel, index, c_size_t(size), address)
        global_size = [count * size for count, size in zip(groups, group_size, strict=True)]
        grid = (len(groups), offset and sizes(offset), sizes(global_size), sizes(group_size))

        def run():
            peer.call("EnqueueNDRangeKernel", peer.queue, kernel, *grid, 0, None, None)
            peer.call("Finish", peer.queue)

        printed = printed_by(run)
        for argument, value in zip(arguments, values, strict=True):
            peer.fetch(argument, value)
        return printed
