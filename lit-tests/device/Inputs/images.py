"""A host for NVIDIA's images, as docs/images.md describes one, and OpenCL's image formats."""

import struct
from dataclasses import dataclass

from values import FLOAT, INT, UCHAR, UINT, Buffer

# The code, and what each stored channel holds.
ORDERS = {
    "R": (0x10B0, "r"),
    "A": (0x10B1, "a"),
    "RG": (0x10B2, "rg"),
    "RA": (0x10B3, "ra"),
    "RGB": (0x10B4, "rgb"),
    "RGBA": (0x10B5, "rgba"),
    "BGRA": (0x10B6, "bgra"),
    "ARGB": (0x10B7, "argb"),
    "INTENSITY": (0x10B8, "r"),
    "LUMINANCE": (0x10B9, "r"),
    "Rx": (0x10BA, "r"),
    "RGx": (0x10BB, "rg"),
    "RGBx": (0x10BC, "rgb"),
    "DEPTH": (0x10BD, "r"),
    "sRGBx": (0x10C0, "rgbx"),
    "sRGBA": (0x10C1, "rgba"),
    "sBGRA": (0x10C2, "bgra"),
    "ABGR": (0x10C3, "abgr"),
}
# The code, and the letter of the module `struct` for a channel or a packed texel.
DATA_TYPES = {
    "SNORM_INT8": (0x10D0, "b"),
    "SNORM_INT16": (0x10D1, "h"),
    "UNORM_INT8": (0x10D2, "B"),
    "UNORM_INT16": (0x10D3, "H"),
    "UNORM_SHORT_565": (0x10D4, "H"),
    "UNORM_SHORT_555": (0x10D5, "H"),
    "UNORM_INT_101010": (0x10D6, "I"),
    "SIGNED_INT8": (0x10D7, "b"),
    "SIGNED_INT16": (0x10D8, "h"),
    "SIGNED_INT32": (0x10D9, "i"),
    "UNSIGNED_INT8": (0x10DA, "B"),
    "UNSIGNED_INT16": (0x10DB, "H"),
    "UNSIGNED_INT32": (0x10DC, "I"),
    "HALF_FLOAT": (0x10DD, "e"),
    "FLOAT": (0x10DE, "f"),
    "UNORM_INT_101010_2": (0x10E0, "I"),
}
# The widths of the fields, of which the last holds the lowest bits.
PACKED = {
    "UNORM_SHORT_565": [5, 6, 5],
    "UNORM_SHORT_555": [5, 5, 5],
    "UNORM_INT_101010": [10, 10, 10],
    "UNORM_INT_101010_2": [10, 10, 10, 2],
}


@dataclass(frozen=True)
class Format:
    order: str
    data_type: str

    def __str__(self):
        return f"{self.order} {self.data_type}"

    @property
    def codes(self):
        return ORDERS[self.order][0], DATA_TYPES[self.data_type][0]

    @property
    def channels(self):
        return ORDERS[self.order][1]

    @property
    def code(self):
        return DATA_TYPES[self.data_type][1]

    @property
    def layout(self):
        return self.code * (1 if self.data_type in PACKED else len(self.channels))

    @property
    def suffix(self):
        """Of the builtins that read and write it."""
        return {"SIGNED": "i", "UNSIGNED": "ui"}.get(self.data_type.split("_")[0], "f")

    @property
    def color_type(self):
        return {"f": FLOAT, "i": INT, "ui": UINT}[self.suffix].vector(4)

    def limits(self):
        """The lowest and the highest integer of each channel."""
        widths = PACKED.get(self.data_type, [8 * struct.calcsize(self.code)] * len(self.channels))
        if self.code.islower():
            return [(-(1 << width - 1), (1 << width - 1) - 1) for width in widths]
        return [(0, (1 << width) - 1) for width in widths]

    def pack(self, texel):
        if self.data_type not in PACKED:
            return struct.pack(self.layout, *texel)
        word = 0
        for value, width in zip(texel, PACKED[self.data_type], strict=True):
            word = word << width | value
        return struct.pack(self.layout, word)

    def unpack(self, data):
        texel = struct.unpack(self.layout, data)
        if self.data_type not in PACKED:
            return texel
        widths = PACKED[self.data_type]
        return tuple(texel[0] >> sum(widths[index + 1 :]) & (1 << width) - 1 for index, width in enumerate(widths))

    def any_texel(self, random):
        if self.code in "ef":
            return tuple(random.randint(-1000, 1000) / 128 for _ in self.channels)
        return tuple(random.choice([low, high, *[random.randint(low, high)] * 4]) for low, high in self.limits())

    def color(self, texel):
        if "NORM" in self.data_type:
            texel = [max(-1, value / high) for value, (_, high) in zip(texel, self.limits(), strict=True)]
        named = {"r": 0, "g": 0, "b": 0, "a": 1} | dict(zip(self.channels, texel, strict=True))
        red, green, blue, alpha = map(named.get, "rgba")
        if self.order == "INTENSITY":
            return (red, red, red, red)
        if self.order == "LUMINANCE":
            return (red, red, red, 1)
        if self.order.startswith("s"):
            return (*(c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (red, green, blue)), alpha)
        return (red, green, blue, alpha)

    def border(self):
        return (0, 0, 0, int(self.order in ["R", "RG", "RGB", "LUMINANCE"]))


def all_formats():
    plain = [name for name in DATA_TYPES if name not in PACKED]
    bytes_only = [name for name in plain if name.endswith("INT8")]
    fractions = [name for name in plain if "SIGNED" not in name]
    allowed = dict.fromkeys(["R", "Rx", "A", "RG", "RGx", "RA"], plain)
    allowed |= {"RGBA": [*plain, "UNORM_INT_101010_2"]}
    allowed |= dict.fromkeys(["BGRA", "ARGB", "ABGR"], bytes_only)
    allowed |= dict.fromkeys(["INTENSITY", "LUMINANCE"], fractions)
    allowed |= dict.fromkeys(["RGB", "RGBx"], list(PACKED)[:3])
    allowed |= dict.fromkeys(["sRGBA", "sBGRA", "sRGBx"], ("UNORM_INT8",))
    return [Format(order, data_type) for order, data_types in allowed.items() for data_type in data_types]


@dataclass(frozen=True)
class Kind:
    name: str
    # Those that a sampler addresses, and then the layers.
    sizes: tuple
    # As simulator/runtime/textures.c numbers them.
    shape: int

    def __str__(self):
        return f"image{self.name}_t"

    @property
    def is_array(self):
        return "array" in self.name

    @property
    def is_depth(self):
        return "depth" in self.name

    @property
    def axes(self):
        return len(self.sizes) - self.is_array

    @property
    def extent(self):
        """Width, height, depth and array size."""
        return (*(*self.sizes[: self.axes], 1, 1)[:3], self.sizes[-1] if self.is_array else 1)

    @property
    def coordinates(self):
        """Picks a builtin's coordinates from a vector of four."""
        return ["x", "xy", "xyzw"][len(self.sizes) - 1]

    def positions(self):
        """In the order of memory."""
        positions = [()]
        for size in self.sizes:
            positions = [(*inner, index) for index in range(size) for inner in positions]
        return positions


BUFFER, PLANE = Kind("1d_buffer", (13,), 0), Kind("2d", (5, 7), 1)
SAMPLED_KINDS = [
    Kind("1d", (6,), 1),
    Kind("1d_array", (5, 3), 2),
    PLANE,
    Kind("2d_array", (4, 5, 3), 2),
    Kind("3d", (3, 4, 5), 3),
    Kind("2d_depth", (7, 3), 1),
    Kind("2d_array_depth", (3, 5, 4), 2),
]
KINDS = [BUFFER, *SAMPLED_KINDS]


class Image:
    def __init__(self, kind, format_, random, access="read_only"):
        self.kind = kind
        self.format = format_
        self.texels = {position: format_.any_texel(random) for position in kind.positions()}
        self.memory = Buffer(UCHAR, b"".join(map(format_.pack, self.texels.values())))
        self.objects = []

        # Only the handle that the manual promises to be read is given.
        texture = surface = 0
        if access == "read_only" and format_.order in ["R", "RG", "RGBA", "DEPTH"] and format_.data_type not in PACKED:
            texture = self.create_object(is_surface=False)
        elif kind == BUFFER:
            surface = self.memory.address
        else:
            surface = self.create_object(is_surface=True)
        self.descriptor = Buffer(UCHAR, struct.pack("QQ6i", texture, surface, *kind.extent, *format_.codes))
        self.argument = self.descriptor.argument

    def create_object(self, is_surface):
        width, height, depth, layers = self.kind.extent
        code = self.format.code
        number = 2 if code in "ef" else int(code.islower())
        channels = [number, struct.calcsize(code), len(self.format.layout), self.format.suffix != "f"]
        fields = [self.memory.address, is_surface, self.kind.shape, width, height, depth * layers, *channels]
        self.objects.append(Buffer(UCHAR, struct.pack("Q9I", *fields)))
        return self.objects[-1].address

    def color_at(self, position):
        return self.format.color(self.texels[position])

    def read_texels(self):
        data = bytes(self.memory.read())
        size = struct.calcsize(self.format.layout)
        return [self.format.unpack(data[start : start + size]) for start in range(0, len(data), size)]


def as_four(position):
    """A coordinate that the image lacks must be ignored."""
    return (*position, 9, 9, 9)[:4]


def colors_within(tolerance):
    return lambda result, wanted: all(
        expected is None or abs(channel - expected) <= tolerance
        for channel, expected in zip(result, wanted, strict=True)
    )
