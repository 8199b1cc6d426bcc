// NVIDIA's instructions that the interpreter does not know. interpreter.py links them into a module.

#include <math.h>

// The interpreter may give any result for the C library's approximations, so these are spelled out.
static float power_of_two(float x) {
    if (!(fabsf(x) < 200)) {
        return x < 0 ? 0 : x * INFINITY;
    }
    double whole = rint(x), sum = 1;
    for (int term = 10; term > 0; term--) {
        sum = 1 + sum * (x - whole) * M_LN2 / term;
    }
    return ldexp(sum, whole);
}

static float binary_logarithm(float x) {
    if (!(x > 0 && x < INFINITY)) {
        return x == 0 ? -INFINITY : x < 0 ? NAN : x;
    }
    union {
        double real;
        unsigned long long bits;
    } scaled = {x * M_SQRT2};
    int exponent = (int)(scaled.bits >> 52) - 1023;
    double near_one = ldexp(x, -exponent), ratio = (near_one - 1) / (near_one + 1), sum = 0;
    for (int odd = 13; odd > 0; odd -= 2) {
        sum = sum * ratio * ratio + 1.0 / odd;
    }
    return exponent + 2 * ratio * sum * M_LOG2E;
}

#define exp2f power_of_two
#define log2f binary_logarithm
#define sqrtl sqrt
#include "simulator/runtime/nvvm_math.c"
#include "simulator/runtime/textures.c"

uint64_t garbage(void) { return 0xDEADBEEFDEADBEEF; }
