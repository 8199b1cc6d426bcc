"""OpenCL C's types, and buffers of them."""

import ctypes
import math
import struct
from dataclasses import dataclass, replace

UNWRITTEN = 0xCD


@dataclass(frozen=True)
class Type:
    scalar: str
    # As the module `struct` writes it.
    code: str
    length: int = 1

    def __str__(self):
        return self.scalar + (str(self.length) if self.length > 1 else "")

    def vector(self, length):
        return replace(self, length=length)

    @property
    def bits(self):
        return 8 * struct.calcsize(self.code)

    @property
    def stride(self):
        return 4 if self.length == 3 else self.length

    @property
    def is_float(self):
        return self.code in "efd"

    @property
    def is_signed(self):
        return self.code in "bhiq"

    @property
    def lowest(self):
        if self.is_float:
            return -math.inf
        return -(1 << self.bits - 1) if self.is_signed else 0

    @property
    def highest(self):
        return math.inf if self.is_float else self.lowest + (1 << self.bits) - 1

    def wrap(self, value):
        if self.is_float:
            return value
        return (value - self.lowest) % (1 << self.bits) + self.lowest

    def any_value(self, random):
        """One that uses all of the type's bits."""
        if self.length > 1:
            return tuple(self.vector(1).any_value(random) for _ in range(self.length))
        if self.is_float:
            return struct.unpack(self.code, struct.pack(self.code, random.uniform(-1000, 1000)))[0]
        return self.wrap(random.getrandbits(self.bits))


CHAR, UCHAR, SHORT, USHORT = Type("char", "b"), Type("uchar", "B"), Type("short", "h"), Type("ushort", "H")
INT, UINT, LONG, ULONG = Type("int", "i"), Type("uint", "I"), Type("long", "q"), Type("ulong", "Q")
HALF, FLOAT, DOUBLE = Type("half", "e"), Type("float", "f"), Type("double", "d")
INTEGERS = [CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG]
FLOATS = [HALF, FLOAT, DOUBLE]
SCALARS = INTEGERS + FLOATS


class Buffer:
    """Device memory. A vector's value is a tuple."""

    ALIGNMENT = 128

    def __init__(self, type_, values):
        self.type = type_
        if type_.length > 1:
            values = [element for vector in values for element in (*vector, 0)[: type_.stride]]
        self.layout = f"{len(values)}{type_.code}"
        self.size = struct.calcsize(self.layout)
        self.memory = ctypes.create_string_buffer(self.size + self.ALIGNMENT)
        self.start = -ctypes.addressof(self.memory) % self.ALIGNMENT
        self.address = ctypes.addressof(self.memory) + self.start
        self.argument = ctypes.c_void_p(self.address)
        struct.pack_into(self.layout, self.memory, self.start, *values)

    @classmethod
    def unwritten(cls, type_, count):
        return cls(type_, [unwritten(type_)] * count)

    @property
    def data(self):
        return ctypes.string_at(self.address, self.size)

    @data.setter
    def data(self, data):
        assert len(data) == self.size
        ctypes.memmove(self.address, data, self.size)

    def read(self):
        elements = struct.unpack_from(self.layout, self.memory, self.start)
        if self.type.length == 1:
            return list(elements)
        return [elements[start : start + self.type.length] for start in range(0, len(elements), self.type.stride)]


def unwritten(type_):
    (element,) = struct.unpack(type_.code, bytes([UNWRITTEN] * (type_.bits // 8)))
    return element if type_.length == 1 else (element,) * type_.length
