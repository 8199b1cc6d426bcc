// What an image argument points to. Hosts fill it in, so docs/images.md must say the same.
#pragma once

typedef struct {
    ulong texture;
    // For a buffer image, the address of its first texel: CUDA has no surface over linear memory.
    ulong surface;
    int width;
    int height;
    int depth;
    int array_size;
    int channel_order;
    int channel_data_type;
} Descriptor;

typedef const global Descriptor *Image;

// How CUDA holds the texels. A position is (x, y, z), where z is the layer of a layered image.
typedef enum { STORAGE_BUFFER, STORAGE_PLANE, STORAGE_LAYERS, STORAGE_VOLUME } Storage;

// The four channels of a float4, an int4 or a uint4, as bits.
typedef uint4 Color;

typedef enum { COLOR_FLOAT, COLOR_SIGNED, COLOR_UNSIGNED } ColorType;

#define INLINE static inline __attribute__((always_inline))

// For what is too long to repeat at each of a kernel's reads and writes.
#define OUT_OF_LINE static __attribute__((noinline))
