// The math builtins for NVIDIA that are not libclc's. These are found first.
//
// libclc 22 flushes subnormal floats, and converts numbers to integers that cannot hold them. That is poison: a
// constant argument loses the store of its result, and another indexes outside a table. So most come from libdevice,
// which is within OpenCL's bounds of error. Its `hypot` can overflow at the largest `double`, and libclc's is sound.

#include "math_overloads.h"

#define FOR_EACH_TYPE(DEFINE, ...) DEFINE(float, f, ##__VA_ARGS__) DEFINE(double, , ##__VA_ARGS__)
#define ABS __builtin_elementwise_abs

#define LIBDEVICE_UNARY(T, f, name)                                                                                    \
    T __nv_##name##f(T);                                                                                               \
    UNARY(T, name, __nv_##name##f(x))
#define LIBDEVICE_BINARY(T, f, name)                                                                                   \
    T __nv_##name##f(T, T);                                                                                            \
    BINARY(T, name, T, __nv_##name##f(x, y))
#define AS_IT_IS(name) FOR_EACH_TYPE(LIBDEVICE_UNARY, name)

AS_IT_IS(sin) AS_IT_IS(cos) AS_IT_IS(tan) AS_IT_IS(asin) AS_IT_IS(acos) AS_IT_IS(atan)
AS_IT_IS(sinh) AS_IT_IS(cosh) AS_IT_IS(tanh) AS_IT_IS(asinh) AS_IT_IS(acosh) AS_IT_IS(atanh)
AS_IT_IS(exp) AS_IT_IS(exp2) AS_IT_IS(exp10) AS_IT_IS(expm1)
AS_IT_IS(log) AS_IT_IS(log2) AS_IT_IS(log10) AS_IT_IS(log1p)
AS_IT_IS(cbrt) AS_IT_IS(erf) AS_IT_IS(erfc) AS_IT_IS(tgamma)
FOR_EACH_TYPE(LIBDEVICE_BINARY, atan2)
FOR_EACH_TYPE(LIBDEVICE_BINARY, fmod)
FOR_EACH_TYPE(LIBDEVICE_BINARY, remainder)

#define LDEXP_BY_SCALAR(length, T) BY_LANE(length, T, ldexp, (T##length x, int y), ldexp(x[i], y))
#define LDEXP(T, f)                                                                                                    \
    T __nv_ldexp##f(T, int);                                                                                           \
    BINARY(T, ldexp, int, __nv_ldexp##f(x, y))                                                                         \
    FOR_EACH_LENGTH(LDEXP_BY_SCALAR, T)
FOR_EACH_TYPE(LDEXP)

// libdevice converts a NaN to an integer here.
#define LGAMMA(T, f)                                                                                                   \
    T __nv_lgamma##f(T);                                                                                               \
    UNARY(T, lgamma, x != x ? x : __nv_lgamma##f(x))
FOR_EACH_TYPE(LGAMMA)

// Here libdevice has such a conversion too, so it is kept from huge numbers, which are all even.
#define HALF_TURNS(T, f)                                                                                               \
    T __nv_sinpi##f(T), __nv_cospi##f(T);                                                                              \
    UNARY(T, sinpi, ABS(x) < 0x1p53f ? __nv_sinpi##f(x) : x * 0)                                                       \
    UNARY(T, cospi, ABS(x) < 0x1p53f ? __nv_cospi##f(x) : x * 0 + 1)                                                   \
    UNARY(T, tanpi, sinpi(x) / cospi(x))
FOR_EACH_TYPE(HALF_TURNS)

// libclc's give some zeros the wrong sign, and its `atan2pi` has such a conversion.
BINARY(float, fdim, float, x <= y ? 0 : x - y)
UNARY(double, asinpi, asin(x) / M_PI)
UNARY(double, atanpi, atan(x) / M_PI)
BINARY(double, atan2pi, double, atan2(x, y) / M_PI)

#define IS_ODD(whole) (__builtin_elementwise_trunc((whole) / 2) * 2 != (whole))

LIBDEVICE_BINARY(float, f, pow)

// libdevice finds an odd exponent by a shift that can be too long, which is poison too. It matters
// only for a base that is not positive and finite.
double __nv_pow(double, double);
static double power(double x, double y) {
    if (x == 1 || y == 0 || x != x || y != y) {
        return x == 1 || y == 0 ? 1 : x + y;
    }
    double base = ABS(x), limit = base == 1 ? 1 : (base > 1) == (y > 0) ? INFINITY : 0;
    double size = base == 0 || base == INFINITY || ABS(y) == INFINITY ? limit : __nv_pow(base, y);
    if (__builtin_trunc(y) != y) {
        return x < 0 && base != INFINITY ? NAN : size;
    }
    return IS_ODD(y) ? __builtin_copysign(size, x) : size;
}
BINARY(double, pow, double, power(x, y))

// A float holds only 24 bits of the exponent.
static float whole_power(float x, int n) {
    int rest = -0x1000000 <= n && n <= 0x1000000 ? 0 : n % 256;
    float most = pow(x, (float)(n - rest));
    return rest == 0 ? most : most * pow(x, (float)rest);
}
BINARY(float, pown, int, whole_power(x, y))
BINARY(double, pown, int, pow(x, (double)y))

// `root` makes up for the rounding of `1 / n`, which the power magnifies by the logarithm of its result.
#define POWERS(T, f)                                                                                                   \
    static T root##f(T x, int n) {                                                                                     \
        T inverse = 1 / (T)n, lost = __builtin_fma##f(-inverse, n, 1) * inverse, result = pow(ABS(x), inverse);        \
        if (result != 0 && result != INFINITY) {                                                                       \
            result = __builtin_fma##f(result, lost * log(ABS(x)), result);                                             \
        }                                                                                                              \
        return n & 1 ? __builtin_copysign##f(result, x) : n == 0 || x < 0 ? NAN : result;                              \
    }                                                                                                                  \
    BINARY(T, rootn, int, root##f(x, y))                                                                               \
    static bool has_no_power##f(T x, T y) {                                                                            \
        return !(x >= 0) || y != y || (y == 0 && (x == 0 || x == INFINITY)) || (x == 1 && ABS(y) == INFINITY);         \
    }                                                                                                                  \
    BINARY(T, powr, T, has_no_power##f(x, y) ? NAN : pow(ABS(x), y))
FOR_EACH_TYPE(POWERS)

UNARY(float, half_sin, sin(x)) UNARY(float, half_cos, cos(x)) UNARY(float, half_tan, tan(x))
UNARY(float, half_exp, exp(x)) UNARY(float, half_exp2, exp2(x)) UNARY(float, half_exp10, exp10(x))
BINARY(float, half_powr, float, powr(x, y))

// libdevice's `remquo` gives three bits of the quotient's seven. libclc's `fract` loses the sign of a zero.
#define TWO_RESULTS(T, f, almost_one)                                                                                  \
    void __nv_sincos##f(T, generic T *, generic T *);                                                                  \
    WITH_SECOND(T, sincos, X, T, ({                                                                                    \
        T sine;                                                                                                        \
        __nv_sincos##f(x, &sine, second);                                                                              \
        sine;                                                                                                          \
    }))                                                                                                                \
    WITH_SECOND(T, lgamma_r, X, int, ({                                                                                \
        T whole = __builtin_floor##f(x);                                                                               \
        *second = x > 0 ? 1 : !(x > whole) ? 0 : IS_ODD(whole) ? -1 : 1;                                               \
        lgamma(x);                                                                                                     \
    }))                                                                                                                \
    WITH_SECOND(T, remquo, X_AND_Y, int, ({                                                                            \
        T low = fmod(x, 128 * y), rest = remainder(low, y);                                                            \
        *second = rest != rest ? 0 : (int)__builtin_rint##f(low / y - rest / y) % 128;                                 \
        rest;                                                                                                          \
    }))                                                                                                                \
    WITH_SECOND(T, modf, X, T, ({                                                                                      \
        T whole = *second = __builtin_trunc##f(x);                                                                     \
        __builtin_copysign##f(x == whole ? 0 : x - whole, x);                                                          \
    }))                                                                                                                \
    WITH_SECOND(T, fract, X, T, ({                                                                                     \
        T rest = x - (*second = __builtin_floor##f(x));                                                                \
        x == 0 || ABS(x) == INFINITY ? __builtin_copysign##f(0, x) : rest > almost_one ? almost_one : rest;            \
    }))
TWO_RESULTS(float, f, 0x1.fffffep-1f)
TWO_RESULTS(double, , 0x1.fffffffffffffp-1)

// libclc's `isinf` of a vector gives 1 for true, not -1.
#define IS_INFINITE(length, T, Truth)                                                                                  \
    BUILTIN Truth##length isinf(T##length x) { return ABS(x) == (T)INFINITY; }
FOR_EACH_LENGTH(IS_INFINITE, float, int)
FOR_EACH_LENGTH(IS_INFINITE, double, long)

// So its `normalize` misses the infinities, which are to count as one.
#define NORMALIZE(length, T)                                                                                           \
    BUILTIN T##length normalize(T##length x) {                                                                         \
        if (dot(x, x) < 0x1p-100f || dot(x, x) == INFINITY) {                                                          \
            T largest = __builtin_reduce_max(ABS(x));                                                                  \
            if (largest == 0) {                                                                                        \
                return x;                                                                                              \
            }                                                                                                          \
            x = ABS(x) == largest ? copysign((T##length)1, x) : x / largest;                                           \
        }                                                                                                              \
        return x * rsqrt(dot(x, x));                                                                                   \
    }
NORMALIZE(2, float) NORMALIZE(3, float) NORMALIZE(4, float)
NORMALIZE(2, double) NORMALIZE(3, double) NORMALIZE(4, double)
