// CUDA's texture and surface objects. Each handle is the address of an `Object`, which images.py makes.

#include "scheduler.h"

#include <string.h>

// As retarget.py reads them from an intrinsic's name.
typedef enum { LINEAR_MEMORY, PLANE, LAYERS, VOLUME } Shape;
typedef enum { UNSIGNED, SIGNED, FLOAT } Number;

typedef struct {
    uint8_t *bytes;
    uint32_t is_surface;
    Shape shape;
    uint32_t width, height, depth;
    Number number;
    uint32_t channel_bytes, channels;
    uint32_t reads_as_integer;
} Object;

// How many of an instruction's operands are coordinates.
static const int COORDINATES[] = {[LINEAR_MEMORY] = 1, [PLANE] = 2, [LAYERS] = 3, [VOLUME] = 3};

static uint32_t texel_bytes(const Object *object) {
    return object->channel_bytes * object->channels;
}

// Null outside the object. A surface's x is in bytes.
static uint8_t *locate(const Object *object, bool is_surface, Shape shape, const uint32_t *operands) {
    if (!object || object->is_surface != is_surface || object->shape != shape) {
        fail("the handle is not a %s of the instruction's shape", is_surface ? "surface" : "texture");
    }
    uint32_t x = operands[0], y = 0, z = 0;
    if (shape == LAYERS) {
        z = operands[0];
        x = operands[1];
        y = operands[2];
    } else if (shape != LINEAR_MEMORY) {
        y = operands[1];
        z = shape == VOLUME ? operands[2] : 0;
    }
    if (is_surface) {
        if (x % texel_bytes(object) != 0) {
            fail("byte %u of a surface's row does not start a texel", x);
        }
        x /= texel_bytes(object);
    }
    if (x >= object->width || y >= object->height || z >= object->depth) {
        return NULL;
    }
    return object->bytes + ((z * object->height + y) * object->width + x) * texel_bytes(object);
}

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t read_channel(const Object *texture, const uint8_t *bytes) {
    if (texture->number == FLOAT && texture->channel_bytes == 2) {
        return bits_of(*(const _Float16 *)bytes);
    }
    uint32_t bits = 0;
    memcpy(&bits, bytes, texture->channel_bytes);
    if (texture->channel_bytes == 4) {
        return bits;
    }
    uint32_t values = 1u << 8 * texture->channel_bytes;
    if (texture->number == UNSIGNED) {
        return texture->reads_as_integer ? bits : bits_of(bits / (values - 1.0f));
    }
    int32_t value = bits < values / 2 ? bits : bits - values;
    return texture->reads_as_integer ? (uint32_t)value : bits_of(__builtin_fmaxf(value / (values / 2 - 1.0f), -1));
}

// What CUDA does not document is garbage: a texel outside the texture, and a channel that the format lacks.
void simulator_tex(const Object *texture, Shape shape, Number wanted, const uint32_t *operands, uint32_t *results) {
    const uint8_t *texel = locate(texture, false, shape, operands);
    bool is_promoted = !texture->reads_as_integer && texture->channel_bytes < 4;
    if (wanted != (is_promoted ? FLOAT : texture->number)) {
        fail("a fetch of another type than the texture's");
    }
    for (uint32_t channel = 0; channel < 4; channel++) {
        if (texel && channel < texture->channels) {
            results[channel] = read_channel(texture, texel + channel * texture->channel_bytes);
        } else {
            results[channel] = garbage();
        }
    }
}

static uint8_t *locate_in_surface(const Object *surface, Shape shape, uint32_t size, const uint32_t *operands) {
    uint8_t *texel = locate(surface, true, shape, operands);
    if (size != texel_bytes(surface)) {
        fail("an access of %u bytes to a surface with texels of %u", size, texel_bytes(surface));
    }
    return texel;
}

void simulator_suld(const Object *surface, Shape shape, uint32_t size, const uint32_t *operands, uint32_t *results) {
    const uint8_t *texel = locate_in_surface(surface, shape, size, operands);
    memset(results, 0, 4 * sizeof *results);
    if (texel) {
        memcpy(results, texel, size);
    }
}

void simulator_sust(const Object *surface, Shape shape, uint32_t size, const uint32_t *operands, uint32_t *results) {
    uint8_t *texel = locate_in_surface(surface, shape, size, operands);
    if (texel) {
        memcpy(texel, operands + COORDINATES[shape], size);
    }
}
