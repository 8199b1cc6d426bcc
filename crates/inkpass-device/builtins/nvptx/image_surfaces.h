// Reads and writes one texel of any format as raw bytes: through the surface, or in memory for a buffer image.
#pragma once

#include "image_formats.h"

typedef struct {
    uint x, y;
} TwoWords;

typedef struct {
    uint x, y, z, w;
} FourWords;

// The intrinsics take x in bytes, a layer before x, and a byte in sixteen bits.
#define SURFACE_ACCESS(shape, PARAMETERS, ...)                                                                         \
    ushort load_##shape##_1(ulong, PARAMETERS) __asm("llvm.nvvm.suld." SHAPE_##shape ".i8.zero");                      \
    ushort load_##shape##_2(ulong, PARAMETERS) __asm("llvm.nvvm.suld." SHAPE_##shape ".i16.zero");                     \
    uint load_##shape##_4(ulong, PARAMETERS) __asm("llvm.nvvm.suld." SHAPE_##shape ".i32.zero");                       \
    TwoWords load_##shape##_8(ulong, PARAMETERS) __asm("llvm.nvvm.suld." SHAPE_##shape ".v2i32.zero");                 \
    FourWords load_##shape##_16(ulong, PARAMETERS) __asm("llvm.nvvm.suld." SHAPE_##shape ".v4i32.zero");               \
    void store_##shape##_1(ulong, PARAMETERS, ushort) __asm("llvm.nvvm.sust.b." SHAPE_##shape ".i8.zero");             \
    void store_##shape##_2(ulong, PARAMETERS, ushort) __asm("llvm.nvvm.sust.b." SHAPE_##shape ".i16.zero");            \
    void store_##shape##_4(ulong, PARAMETERS, uint) __asm("llvm.nvvm.sust.b." SHAPE_##shape ".i32.zero");              \
    void store_##shape##_8(ulong, PARAMETERS, uint, uint) __asm("llvm.nvvm.sust.b." SHAPE_##shape ".v2i32.zero");      \
    void store_##shape##_16(ulong, PARAMETERS, uint, uint, uint, uint)                                                 \
        __asm("llvm.nvvm.sust.b." SHAPE_##shape ".v4i32.zero");                                                        \
                                                                                                                       \
    INLINE Texel load_##shape(ulong surface, int x, int y, int z, int size) {                                          \
        if (size == 16) {                                                                                              \
            FourWords words = load_##shape##_16(surface, __VA_ARGS__);                                                 \
            return (Texel)(words.x, words.y, words.z, words.w);                                                        \
        }                                                                                                              \
        if (size == 8) {                                                                                               \
            TwoWords words = load_##shape##_8(surface, __VA_ARGS__);                                                   \
            return (Texel)(words.x, words.y, 0, 0);                                                                    \
        }                                                                                                              \
        if (size == 4) {                                                                                               \
            return (Texel)(load_##shape##_4(surface, __VA_ARGS__), 0, 0, 0);                                           \
        }                                                                                                              \
        if (size == 2) {                                                                                               \
            return (Texel)(load_##shape##_2(surface, __VA_ARGS__), 0, 0, 0);                                           \
        }                                                                                                              \
        return (Texel)(load_##shape##_1(surface, __VA_ARGS__) & 0xff, 0, 0, 0);                                        \
    }                                                                                                                  \
                                                                                                                       \
    INLINE void store_##shape(ulong surface, int x, int y, int z, int size, Texel texel) {                             \
        if (size == 16) {                                                                                              \
            store_##shape##_16(surface, __VA_ARGS__, texel.x, texel.y, texel.z, texel.w);                              \
        } else if (size == 8) {                                                                                        \
            store_##shape##_8(surface, __VA_ARGS__, texel.x, texel.y);                                                 \
        } else if (size == 4) {                                                                                        \
            store_##shape##_4(surface, __VA_ARGS__, texel.x);                                                          \
        } else if (size == 2) {                                                                                        \
            store_##shape##_2(surface, __VA_ARGS__, texel.x);                                                          \
        } else {                                                                                                       \
            store_##shape##_1(surface, __VA_ARGS__, texel.x & 0xff);                                                   \
        }                                                                                                              \
    }

#define SHAPE_plane "2d"
#define SHAPE_layers "2d.array"
#define SHAPE_volume "3d"
#define TWO_INTS int, int
#define THREE_INTS int, int, int

SURFACE_ACCESS(plane, TWO_INTS, x * size, y)
SURFACE_ACCESS(layers, THREE_INTS, z, x * size, y)
SURFACE_ACCESS(volume, THREE_INTS, x * size, y, z)

INLINE Texel load_buffer(ulong address, int x, int size) {
    if (size == 16) {
        return ((global uint4 *)address)[x];
    }
    if (size == 8) {
        return (Texel)(((global uint2 *)address)[x], 0, 0);
    }
    if (size == 4) {
        return (Texel)(((global uint *)address)[x], 0, 0, 0);
    }
    if (size == 2) {
        return (Texel)(((global ushort *)address)[x], 0, 0, 0);
    }
    return (Texel)(((global uchar *)address)[x], 0, 0, 0);
}

INLINE void store_buffer(ulong address, int x, int size, Texel texel) {
    if (size == 16) {
        ((global uint4 *)address)[x] = texel;
    } else if (size == 8) {
        ((global uint2 *)address)[x] = texel.xy;
    } else if (size == 4) {
        ((global uint *)address)[x] = texel.x;
    } else if (size == 2) {
        ((global ushort *)address)[x] = texel.x;
    } else {
        ((global uchar *)address)[x] = texel.x;
    }
}

OUT_OF_LINE Color load_color(Image image, Storage storage, ColorType type, int x, int y, int z) {
    int size = texel_size(image->channel_order, image->channel_data_type);
    Texel texel;
    if (storage == STORAGE_BUFFER) {
        texel = load_buffer(image->surface, x, size);
    } else if (storage == STORAGE_PLANE) {
        texel = load_plane(image->surface, x, y, z, size);
    } else if (storage == STORAGE_LAYERS) {
        texel = load_layers(image->surface, x, y, z, size);
    } else {
        texel = load_volume(image->surface, x, y, z, size);
    }
    return decode(texel, image->channel_order, image->channel_data_type, type);
}

OUT_OF_LINE void store_color(Image image, Storage storage, int x, int y, int z, Color color) {
    int size = texel_size(image->channel_order, image->channel_data_type);
    Texel texel = encode(color, image->channel_order, image->channel_data_type);
    if (storage == STORAGE_BUFFER) {
        store_buffer(image->surface, x, size, texel);
    } else if (storage == STORAGE_PLANE) {
        store_plane(image->surface, x, y, z, size, texel);
    } else if (storage == STORAGE_LAYERS) {
        store_layers(image->surface, x, y, z, size, texel);
    } else {
        store_volume(image->surface, x, y, z, size, texel);
    }
}
