#include "grid.h"

kernel void invert(global float *image, uint width) { image[pixel(width)] = 1.0f - image[pixel(width)]; }
