// Converts between a color and the bytes of a texel, as the OpenCL specification says.
#pragma once

#include "image_descriptor.h"

// Clang's header has these only for OpenCL C 3.0 and for a target with `half`.
#define CLK_UNORM_INT_101010_2 0x10E0
typedef half half4 __attribute__((ext_vector_type(4)));

// Up to sixteen bytes, little-endian, and zero beyond the texel's size.
typedef uint4 Texel;

INLINE uint full_intensity(ColorType type) {
    return type == COLOR_FLOAT ? as_uint(1.0f) : 1;
}

INLINE int stored_channels(int order) {
    switch (order) {
    case CLK_R:
    case CLK_Rx:
    case CLK_A:
    case CLK_INTENSITY:
    case CLK_LUMINANCE:
    case CLK_DEPTH:
        return 1;
    case CLK_RG:
    case CLK_RGx:
    case CLK_RA:
        return 2;
    default:
        return 4;
    }
}

INLINE bool is_srgb(int order) {
    return order == CLK_sRGBA || order == CLK_sBGRA || order == CLK_sRGBx;
}

INLINE int texel_size(int order, int data_type) {
    switch (data_type) {
    case CLK_UNORM_SHORT_565:
    case CLK_UNORM_SHORT_555:
        return 2;
    case CLK_UNORM_INT_101010:
    case CLK_UNORM_INT_101010_2:
        return 4;
    case CLK_SNORM_INT8:
    case CLK_UNORM_INT8:
    case CLK_SIGNED_INT8:
    case CLK_UNSIGNED_INT8:
        return stored_channels(order);
    case CLK_SIGNED_INT32:
    case CLK_UNSIGNED_INT32:
    case CLK_FLOAT:
        return 4 * stored_channels(order);
    default:
        return 2 * stored_channels(order);
    }
}

// For sets of orders. Comparisons would become a switch, with its branches, at each of a kernel's reads.
#define ORDER_BIT(order) (1u << ((order) - CLK_R))
#define OPAQUE_ORDERS (ORDER_BIT(CLK_R) | ORDER_BIT(CLK_RG) | ORDER_BIT(CLK_RGB) | ORDER_BIT(CLK_LUMINANCE))

// What CLK_ADDRESS_CLAMP reads outside the image.
INLINE Color border_color(int order, ColorType type) {
    return (Color)(0, 0, 0, ORDER_BIT(order) & OPAQUE_ORDERS ? full_intensity(type) : 0);
}

INLINE Color to_rgba(Color stored, int order, ColorType type) {
    uint one = full_intensity(type);
    switch (order) {
    case CLK_R:
    case CLK_Rx:
    case CLK_DEPTH:
        return (Color)(stored.x, 0, 0, one);
    case CLK_A:
        return (Color)(0, 0, 0, stored.x);
    case CLK_RG:
    case CLK_RGx:
        return (Color)(stored.xy, 0, one);
    case CLK_RA:
        return (Color)(stored.x, 0, 0, stored.y);
    case CLK_RGB:
    case CLK_RGBx:
    case CLK_sRGBx:
        return (Color)(stored.xyz, one);
    case CLK_BGRA:
    case CLK_sBGRA:
        return stored.zyxw;
    case CLK_ARGB:
        return stored.yzwx;
    case CLK_ABGR:
        return stored.wzyx;
    case CLK_INTENSITY:
        return stored.xxxx;
    case CLK_LUMINANCE:
        return (Color)(stored.xxx, one);
    default:
        return stored;
    }
}

INLINE Color from_rgba(Color color, int order) {
    switch (order) {
    case CLK_A:
        return color.wwww;
    case CLK_RA:
        return color.xwww;
    case CLK_BGRA:
    case CLK_sBGRA:
        return color.zyxw;
    case CLK_ARGB:
        return color.wxyz;
    case CLK_ABGR:
        return color.wzyx;
    default:
        return color;
    }
}

// Far more exact than sRGB's eight bits need, and spares every module with an image the library's `pow`.
INLINE float approximate_power(float base, float exponent) {
    return __nvvm_ex2_approx_f(exponent * __nvvm_lg2_approx_f(base));
}

INLINE float srgb_to_linear(float value) {
    if (value <= 0.04045f) {
        return value / 12.92f;
    }
    return approximate_power((value + 0.055f) / 1.055f, 2.4f);
}

INLINE float linear_to_srgb(float value) {
    if (value < 0.0031308f) {
        return value * 12.92f;
    }
    return 1.055f * approximate_power(value, 1.0f / 2.4f) - 0.055f;
}

#define CONVERT(vector, type) __builtin_convertvector(vector, type)

INLINE int4 clamp_channels(int4 value, int4 lowest, int4 highest) {
    return __builtin_elementwise_min(__builtin_elementwise_max(value, lowest), highest);
}

// A product would do, but for 0 and 1, which must be exact.
INLINE Color normalize_channels(int4 value, int4 highest) {
    float4 scaled = CONVERT(value, float4) * (1.0f / CONVERT(highest, float4));
    scaled = value >= highest ? 1.0f : scaled;
    return as_uint4(value <= -highest ? -1.0f : scaled);
}

INLINE int4 quantize_channels(Color color, int4 lowest, int4 highest) {
    float4 scaled = as_float4(color) * CONVERT(highest, float4);
    scaled = scaled == scaled ? scaled : 0.0f;
    scaled = __builtin_elementwise_max(scaled, CONVERT(lowest, float4));
    scaled = __builtin_elementwise_min(scaled, CONVERT(highest, float4));
    return CONVERT(__builtin_elementwise_rint(scaled), int4);
}

INLINE Color unpack_fields(uint word, uint4 shifts, int4 highest) {
    return normalize_channels(as_int4((uint4)word >> shifts) & highest, highest);
}

INLINE Texel pack_fields(Color color, uint4 shifts, int4 highest) {
    uint4 fields = as_uint4(quantize_channels(color, 0, highest)) << shifts;
    return (Texel)(fields.x | fields.y | fields.z | fields.w, 0, 0, 0);
}

INLINE Texel pack_bytes(int4 channels) {
    return (Texel)(as_uint(CONVERT(channels, uchar4)), 0, 0, 0);
}

INLINE Texel pack_shorts(int4 channels) {
    return (Texel)(as_uint2(CONVERT(channels, ushort4)), 0, 0);
}

INLINE Color unpack_channels(Texel texel, int data_type) {
    switch (data_type) {
    case CLK_SNORM_INT8:
        return normalize_channels(CONVERT(as_char4(texel.x), int4), CHAR_MAX);
    case CLK_SNORM_INT16:
        return normalize_channels(CONVERT(as_short4(texel.xy), int4), SHRT_MAX);
    case CLK_UNORM_INT8:
        return normalize_channels(CONVERT(as_uchar4(texel.x), int4), UCHAR_MAX);
    case CLK_UNORM_INT16:
        return normalize_channels(CONVERT(as_ushort4(texel.xy), int4), USHRT_MAX);
    case CLK_UNORM_SHORT_565:
        return unpack_fields(texel.x, (uint4)(11, 5, 0, 0), (int4)(31, 63, 31, 1));
    case CLK_UNORM_SHORT_555:
        return unpack_fields(texel.x, (uint4)(10, 5, 0, 0), (int4)(31, 31, 31, 1));
    case CLK_UNORM_INT_101010:
        return unpack_fields(texel.x, (uint4)(20, 10, 0, 0), (int4)(1023, 1023, 1023, 1));
    case CLK_UNORM_INT_101010_2:
        return unpack_fields(texel.x, (uint4)(22, 12, 2, 0), (int4)(1023, 1023, 1023, 3));
    case CLK_SIGNED_INT8:
        return CONVERT(as_char4(texel.x), uint4);
    case CLK_SIGNED_INT16:
        return CONVERT(as_short4(texel.xy), uint4);
    case CLK_UNSIGNED_INT8:
        return CONVERT(as_uchar4(texel.x), uint4);
    case CLK_UNSIGNED_INT16:
        return CONVERT(as_ushort4(texel.xy), uint4);
    case CLK_HALF_FLOAT:
        return as_uint4(CONVERT(__builtin_astype(texel.xy, half4), float4));
    default:
        return texel;
    }
}

INLINE Texel pack_channels(Color stored, int data_type) {
    switch (data_type) {
    case CLK_SNORM_INT8:
        return pack_bytes(quantize_channels(stored, CHAR_MIN, CHAR_MAX));
    case CLK_SNORM_INT16:
        return pack_shorts(quantize_channels(stored, SHRT_MIN, SHRT_MAX));
    case CLK_UNORM_INT8:
        return pack_bytes(quantize_channels(stored, 0, UCHAR_MAX));
    case CLK_UNORM_INT16:
        return pack_shorts(quantize_channels(stored, 0, USHRT_MAX));
    case CLK_UNORM_SHORT_565:
        return pack_fields(stored, (uint4)(11, 5, 0, 0), (int4)(31, 63, 31, 0));
    case CLK_UNORM_SHORT_555:
        return pack_fields(stored, (uint4)(10, 5, 0, 0), (int4)(31, 31, 31, 0));
    case CLK_UNORM_INT_101010:
        return pack_fields(stored, (uint4)(20, 10, 0, 0), (int4)(1023, 1023, 1023, 0));
    case CLK_UNORM_INT_101010_2:
        return pack_fields(stored, (uint4)(22, 12, 2, 0), (int4)(1023, 1023, 1023, 3));
    case CLK_SIGNED_INT8:
        return pack_bytes(clamp_channels(as_int4(stored), CHAR_MIN, CHAR_MAX));
    case CLK_SIGNED_INT16:
        return pack_shorts(clamp_channels(as_int4(stored), SHRT_MIN, SHRT_MAX));
    case CLK_UNSIGNED_INT8:
        return pack_bytes(as_int4(__builtin_elementwise_min(stored, (uint4)UCHAR_MAX)));
    case CLK_UNSIGNED_INT16:
        return pack_shorts(as_int4(__builtin_elementwise_min(stored, (uint4)USHRT_MAX)));
    case CLK_HALF_FLOAT:
        return (Texel)(as_uint2(CONVERT(as_float4(stored), half4)), 0, 0);
    default:
        return stored;
    }
}

INLINE Color decode(Texel texel, int order, int data_type, ColorType type) {
    Color color = to_rgba(unpack_channels(texel, data_type), order, type);
    if (is_srgb(order)) {
        float4 curved = as_float4(color);
        color.xyz = as_uint3((float3)(srgb_to_linear(curved.x), srgb_to_linear(curved.y), srgb_to_linear(curved.z)));
    }
    return color;
}

INLINE Texel encode(Color color, int order, int data_type) {
    if (is_srgb(order)) {
        float4 linear = as_float4(color);
        color.xyz = as_uint3((float3)(linear_to_srgb(linear.x), linear_to_srgb(linear.y), linear_to_srgb(linear.z)));
    }
    return pack_channels(from_rgba(color, order), data_type);
}
