// The sampler, by the formulas of the OpenCL specification. It is in software, as CUDA fixes a texture's sampler when
// the host creates it, and OpenCL chooses one at each read.
#pragma once

#include "image_textures.h"

// A sampler's CLK_* bits.
typedef uint Sampler;

#define ADDRESS_MODE_BITS 0xe

INLINE int address_mode(Sampler sampler) {
    return sampler & ADDRESS_MODE_BITS;
}

INLINE int clamp_index(int index, int size) {
    return __builtin_elementwise_max(__builtin_elementwise_min(index, size - 1), 0);
}

// Rounds down. What lies far outside the image, or is no number, stays outside it and within an int.
INLINE int to_index(float coordinate) {
    return __builtin_floorf(__builtin_fminf(__builtin_fmaxf(coordinate, -0x1p30f), 0x1p30f));
}

INLINE int to_layer(float coordinate) {
    return to_index(__builtin_rintf(coordinate));
}

// `axes` counts those that the sampler addresses, which a layer is not.
INLINE Color read_at_index(Image image, Storage storage, int axes, ColorType type, Sampler sampler, int3 wanted) {
    int3 at = wanted;
    if (address_mode(sampler) != CLK_ADDRESS_NONE) {
        at.x = clamp_index(at.x, image->width);
        if (axes >= 2) {
            at.y = clamp_index(at.y, image->height);
        }
        if (axes == 3) {
            at.z = clamp_index(at.z, image->depth);
        }
    }
    bool is_outside = (at.x != wanted.x) | (at.y != wanted.y) | (at.z != wanted.z);
    if (storage == STORAGE_LAYERS) {
        at.z = clamp_index(at.z, image->array_size);
    }
    if (address_mode(sampler) == CLK_ADDRESS_CLAMP && is_outside) {
        return border_color(image->channel_order, type);
    }
    return fetch_color(image, storage, type, at.x, at.y, at.z);
}

// The texels on one axis that a sample blends. The nearest filter takes the first.
typedef struct {
    int first;
    int second;
    float second_weight;
} Span;

// Leaves it to `read_at_index` to clamp, which is also how a mirrored image ends.
INLINE Span find_span(float coordinate, int size, Sampler sampler) {
    if (address_mode(sampler) == CLK_ADDRESS_REPEAT) {
        coordinate -= __builtin_floorf(coordinate);
    } else if (address_mode(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) {
        coordinate = __builtin_fabsf(coordinate - 2.0f * __builtin_rintf(0.5f * coordinate));
    }
    if (sampler & CLK_NORMALIZED_COORDS_TRUE) {
        coordinate *= size;
    }
    if (sampler & CLK_FILTER_LINEAR) {
        coordinate -= 0.5f;
    }

    int first = to_index(coordinate);
    Span span = {first, first + 1, coordinate - __builtin_floorf(coordinate)};
    if (address_mode(sampler) == CLK_ADDRESS_REPEAT) {
        if (span.first < 0) {
            span.first += size;
        } else if (span.first >= size) {
            span.first -= size;
        }
        if (span.second >= size) {
            span.second -= size;
        }
    }
    return span;
}

OUT_OF_LINE Color sample(Image image, Storage storage, int axes, ColorType type, Sampler sampler, float3 at) {
    Span x = find_span(at.x, image->width, sampler);
    Span y = {0, 0, 0.0f};
    Span z = {0, 0, 0.0f};
    if (axes >= 2) {
        y = find_span(at.y, image->height, sampler);
    }
    if (axes == 3) {
        z = find_span(at.z, image->depth, sampler);
    } else if (storage == STORAGE_LAYERS) {
        z.first = to_layer(at.z);
    }
    if (!(sampler & CLK_FILTER_LINEAR) || type != COLOR_FLOAT) {
        return read_at_index(image, storage, axes, type, sampler, (int3)(x.first, y.first, z.first));
    }

    // Half of the texels that a sample near the edge blends lie outside, even if its coordinates do not.
    if (address_mode(sampler) == CLK_ADDRESS_NONE) {
        sampler |= CLK_ADDRESS_CLAMP_TO_EDGE;
    }
    float4 sum = 0.0f;
    for (int corner = 0; corner < 1 << axes; corner++) {
        int3 index = (int3)(corner & 1 ? x.second : x.first, corner & 2 ? y.second : y.first,
                            corner & 4 ? z.second : z.first);
        float weight = corner & 1 ? x.second_weight : 1.0f - x.second_weight;
        weight *= corner & 2 ? y.second_weight : 1.0f - y.second_weight;
        weight *= corner & 4 ? z.second_weight : 1.0f - z.second_weight;
        sum += weight * as_float4(read_at_index(image, storage, axes, COLOR_FLOAT, sampler, index));
    }
    return as_uint4(sum);
}

INLINE Color read_at_point(Image image, Storage storage, int axes, ColorType type, Sampler sampler, float3 at) {
    if (sampler & (CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_LINEAR)) {
        return sample(image, storage, axes, type, sampler, at);
    }
    int z = storage == STORAGE_LAYERS ? to_layer(at.z) : to_index(at.z);
    return read_at_index(image, storage, axes, type, sampler, (int3)(to_index(at.x), to_index(at.y), z));
}
