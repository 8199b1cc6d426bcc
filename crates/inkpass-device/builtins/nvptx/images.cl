// OpenCL C's image builtins for NVIDIA. docs/images.md says what the host passes.

// Clang does not list these for NVPTX; `begin` declares them.
#pragma OPENCL EXTENSION cl_khr_fp16 : begin
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : begin
// A fused product would choose another texel than the specification's formulas do.
#pragma OPENCL FP_CONTRACT OFF

#include "image_sampler.h"

#define BUILTIN __attribute__((overloadable))
#define DESCRIPTOR(image) __builtin_astype(image, Image)
#define BITS(sampler) ((Sampler)(ulong)__builtin_astype(sampler, constant void *))

// Clang calls this for a sampler that the source spells out.
constant void *__translate_sampler_initializer(int bits) {
    return (constant void *)(ulong)bits;
}

// From a builtin's coordinates to a position.
#define LINE(vector, at) (vector)(at, 0, 0)
#define LINES(vector, at) (vector)(at.x, 0, at.y)
#define PLANE(vector, at) (vector)(at, 0)
#define SPACE(vector, at) at.xyz

// Between a builtin's value and a color.
#define COLOR_TO_float4(color) as_float4(color)
#define COLOR_TO_half4(color) CONVERT(as_float4(color), half4)
#define COLOR_TO_int4(color) as_int4(color)
#define COLOR_TO_uint4(color) color
#define COLOR_TO_float(color) as_float(color.x)
#define COLOR_FROM_float4(value) as_uint4(value)
#define COLOR_FROM_half4(value) as_uint4(CONVERT(value, float4))
#define COLOR_FROM_int4(value) as_uint4(value)
#define COLOR_FROM_uint4(value) value
#define COLOR_FROM_float(value) (Color)(as_uint(value), 0, 0, 0)

#define WRITE(suffix, Value, access, Kind, storage, POSITION, Index)                                                   \
    BUILTIN void write_image##suffix(access Kind image, Index index, Value value) {                                    \
        int3 at = POSITION(int3, index);                                                                               \
        store_color(DESCRIPTOR(image), storage, at.x, at.y, at.z, COLOR_FROM_##Value(value));                          \
    }

#define WITHOUT_SAMPLER(suffix, Value, type, Kind, storage, POSITION, Index)                                           \
    BUILTIN Value read_image##suffix(read_only Kind image, Index index) {                                              \
        int3 at = POSITION(int3, index);                                                                               \
        return COLOR_TO_##Value(read_at_index(DESCRIPTOR(image), storage, 0, type, CLK_ADDRESS_NONE, at));             \
    }                                                                                                                  \
    BUILTIN Value read_image##suffix(read_write Kind image, Index index) {                                             \
        int3 at = POSITION(int3, index);                                                                               \
        if (storage == STORAGE_LAYERS) {                                                                               \
            at.z = clamp_index(at.z, DESCRIPTOR(image)->array_size);                                                   \
        }                                                                                                              \
        return COLOR_TO_##Value(load_color(DESCRIPTOR(image), storage, type, at.x, at.y, at.z));                       \
    }                                                                                                                  \
    WRITE(suffix, Value, write_only, Kind, storage, POSITION, Index)                                                   \
    WRITE(suffix, Value, read_write, Kind, storage, POSITION, Index)

#define READS_AND_WRITES(suffix, Value, type, Kind, storage, POSITION, Index, Point, axes)                             \
    BUILTIN Value read_image##suffix(read_only Kind image, sampler_t sampler, Index index) {                           \
        int3 at = POSITION(int3, index);                                                                               \
        return COLOR_TO_##Value(read_at_index(DESCRIPTOR(image), storage, axes, type, BITS(sampler), at));             \
    }                                                                                                                  \
    BUILTIN Value read_image##suffix(read_only Kind image, sampler_t sampler, Point point) {                           \
        float3 at = POSITION(float3, point);                                                                           \
        return COLOR_TO_##Value(read_at_point(DESCRIPTOR(image), storage, axes, type, BITS(sampler), at));             \
    }                                                                                                                  \
    WITHOUT_SAMPLER(suffix, Value, type, Kind, storage, POSITION, Index)

#define FOR_EACH_COLOR(DEFINE, ...)                                                                                    \
    DEFINE(f, float4, COLOR_FLOAT, __VA_ARGS__)                                                                        \
    DEFINE(h, half4, COLOR_FLOAT, __VA_ARGS__)                                                                         \
    DEFINE(i, int4, COLOR_SIGNED, __VA_ARGS__)                                                                         \
    DEFINE(ui, uint4, COLOR_UNSIGNED, __VA_ARGS__)

FOR_EACH_COLOR(WITHOUT_SAMPLER, image1d_buffer_t, STORAGE_BUFFER, LINE, int)
FOR_EACH_COLOR(READS_AND_WRITES, image1d_t, STORAGE_PLANE, LINE, int, float, 1)
FOR_EACH_COLOR(READS_AND_WRITES, image1d_array_t, STORAGE_LAYERS, LINES, int2, float2, 1)
FOR_EACH_COLOR(READS_AND_WRITES, image2d_t, STORAGE_PLANE, PLANE, int2, float2, 2)
FOR_EACH_COLOR(READS_AND_WRITES, image2d_array_t, STORAGE_LAYERS, SPACE, int4, float4, 2)
FOR_EACH_COLOR(READS_AND_WRITES, image3d_t, STORAGE_VOLUME, SPACE, int4, float4, 3)
READS_AND_WRITES(f, float, COLOR_FLOAT, image2d_depth_t, STORAGE_PLANE, PLANE, int2, float2, 2)
READS_AND_WRITES(f, float, COLOR_FLOAT, image2d_array_depth_t, STORAGE_LAYERS, SPACE, int4, float4, 2)

#define QUERY_WITH_ACCESS(access, Kind, Result, name, result)                                                          \
    BUILTIN Result get_image_##name(access Kind argument) {                                                            \
        Image image = DESCRIPTOR(argument);                                                                            \
        return result;                                                                                                 \
    }

#define QUERY(...)                                                                                                     \
    QUERY_WITH_ACCESS(read_only, __VA_ARGS__)                                                                          \
    QUERY_WITH_ACCESS(write_only, __VA_ARGS__)                                                                         \
    QUERY_WITH_ACCESS(read_write, __VA_ARGS__)

#define QUERIES_1D(Kind)                                                                                               \
    QUERY(Kind, int, width, image->width)                                                                              \
    QUERY(Kind, int, channel_order, image->channel_order)                                                              \
    QUERY(Kind, int, channel_data_type, image->channel_data_type)

#define QUERIES_2D(Kind)                                                                                               \
    QUERIES_1D(Kind)                                                                                                   \
    QUERY(Kind, int, height, image->height)                                                                            \
    QUERY(Kind, int2, dim, (int2)(image->width, image->height))

QUERIES_1D(image1d_t)
QUERIES_1D(image1d_buffer_t)
QUERIES_1D(image1d_array_t)
QUERIES_2D(image2d_t)
QUERIES_2D(image2d_depth_t)
QUERIES_2D(image2d_array_t)
QUERIES_2D(image2d_array_depth_t)
QUERY(image1d_array_t, size_t, array_size, image->array_size)
QUERY(image2d_array_t, size_t, array_size, image->array_size)
QUERY(image2d_array_depth_t, size_t, array_size, image->array_size)
QUERIES_1D(image3d_t)
QUERY(image3d_t, int, height, image->height)
QUERY(image3d_t, int, depth, image->depth)
QUERY(image3d_t, int4, dim, (int4)(image->width, image->height, image->depth, 0))
