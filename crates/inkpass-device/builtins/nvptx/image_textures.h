// Reads one texel of a read_only image, through the texture unit where that knows the format.
#pragma once

#include "image_surfaces.h"

typedef struct {
    float x, y, z, w;
} FourFloats;

#define TEXTURE_FETCH(name, Channels, suffix)                                                                          \
    Channels name##_buffer(ulong, int x) __asm("llvm.nvvm.tex.unified.1d." suffix ".s32");                             \
    Channels name##_plane(ulong, int x, int y) __asm("llvm.nvvm.tex.unified.2d." suffix ".s32");                       \
    Channels name##_layers(ulong, int layer, int x, int y) __asm("llvm.nvvm.tex.unified.2d.array." suffix ".s32");     \
    Channels name##_volume(ulong, int x, int y, int z) __asm("llvm.nvvm.tex.unified.3d." suffix ".s32");               \
                                                                                                                       \
    INLINE Color name(ulong texture, Storage storage, int x, int y, int z) {                                           \
        Channels channels;                                                                                             \
        if (storage == STORAGE_BUFFER) {                                                                               \
            channels = name##_buffer(texture, x);                                                                      \
        } else if (storage == STORAGE_PLANE) {                                                                         \
            channels = name##_plane(texture, x, y);                                                                    \
        } else if (storage == STORAGE_LAYERS) {                                                                        \
            channels = name##_layers(texture, z, x, y);                                                                \
        } else {                                                                                                       \
            channels = name##_volume(texture, x, y, z);                                                                \
        }                                                                                                              \
        return (Color)(as_uint(channels.x), as_uint(channels.y), as_uint(channels.z), as_uint(channels.w));            \
    }

TEXTURE_FETCH(fetch_floats, FourFloats, "v4f32")
TEXTURE_FETCH(fetch_signed, FourWords, "v4s32")
TEXTURE_FETCH(fetch_unsigned, FourWords, "v4u32")

#define TEXTURE_ORDERS (ORDER_BIT(CLK_R) | ORDER_BIT(CLK_RG) | ORDER_BIT(CLK_RGBA) | ORDER_BIT(CLK_DEPTH))

INLINE Color fetch_color(Image image, Storage storage, ColorType type, int x, int y, int z) {
    uint order = ORDER_BIT(image->channel_order);
    if (image->channel_data_type == CLK_UNORM_INT_101010_2) {
        order = 0;
    }
    if (__builtin_expect(!(order & TEXTURE_ORDERS), false)) {
        return load_color(image, storage, type, x, y, z);
    }

    Color color;
    if (type == COLOR_FLOAT) {
        color = fetch_floats(image->texture, storage, x, y, z);
    } else if (type == COLOR_SIGNED) {
        color = fetch_signed(image->texture, storage, x, y, z);
    } else {
        color = fetch_unsigned(image->texture, storage, x, y, z);
    }
    // CUDA does not say what a channel that the format lacks reads as.
    bool has_green = order & (ORDER_BIT(CLK_RG) | ORDER_BIT(CLK_RGBA));
    bool has_four = order & ORDER_BIT(CLK_RGBA);
    return (Color)(color.x, has_green ? color.y : 0, has_four ? color.z : 0, has_four ? color.w : full_intensity(type));
}
