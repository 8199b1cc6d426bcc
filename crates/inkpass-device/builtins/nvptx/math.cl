// The math builtins that libclc 22 has wrong for NVIDIA. These are found first.

#define BUILTIN __attribute__((overloadable))

#define FOR_EACH_LENGTH(DEFINE, ...)                                                                                   \
    DEFINE(2, __VA_ARGS__) DEFINE(3, __VA_ARGS__) DEFINE(4, __VA_ARGS__) DEFINE(8, __VA_ARGS__) DEFINE(16, __VA_ARGS__)

// A vector's overload, from an expression for the lane `i`.
#define BY_LANE(length, T, name, parameters, lane)                                                                     \
    BUILTIN T##length name parameters {                                                                                \
        T##length result;                                                                                              \
        for (int i = 0; i < length; i++) {                                                                             \
            result[i] = lane;                                                                                          \
        }                                                                                                              \
        return result;                                                                                                 \
    }
#define UNARY_VECTOR(length, T, name) BY_LANE(length, T, name, (T##length x), name(x[i]))
#define BINARY_VECTOR(length, T, name, Y) BY_LANE(length, T, name, (T##length x, Y##length y), name(x[i], y[i]))
#define SCALED_VECTOR(length, T) BY_LANE(length, T, ldexp, (T##length x, int y), ldexp(x[i], y))

#define UNARY_FROM_LIBDEVICE(T, name, symbol)                                                                          \
    T symbol(T);                                                                                                       \
    BUILTIN T name(T x) { return symbol(x); }                                                                          \
    FOR_EACH_LENGTH(UNARY_VECTOR, T, name)

#define BINARY_FROM_LIBDEVICE(T, name, Y, symbol)                                                                      \
    T symbol(T, Y);                                                                                                    \
    BUILTIN T name(T x, Y y) { return symbol(x, y); }                                                                  \
    FOR_EACH_LENGTH(BINARY_VECTOR, T, name, Y)

// libclc's `tgamma` is the exponential of `lgamma`, far outside the error bound.
UNARY_FROM_LIBDEVICE(float, tgamma, __nv_tgammaf)
UNARY_FROM_LIBDEVICE(double, tgamma, __nv_tgamma)
// It takes minus infinity to itself.
UNARY_FROM_LIBDEVICE(float, lgamma, __nv_lgammaf)
// It flushes subnormal floats, and scales a NaN of `double` to infinity.
BINARY_FROM_LIBDEVICE(float, fmod, float, __nv_fmodf)
BINARY_FROM_LIBDEVICE(float, remainder, float, __nv_remainderf)
BINARY_FROM_LIBDEVICE(float, ldexp, int, __nv_ldexpf)
BINARY_FROM_LIBDEVICE(double, ldexp, int, __nv_ldexp)
FOR_EACH_LENGTH(SCALED_VECTOR, float)
FOR_EACH_LENGTH(SCALED_VECTOR, double)

// Its powers of a `double` overflow where a huge exponent should give zero.
BINARY_FROM_LIBDEVICE(double, pow, double, __nv_pow)
BUILTIN double powr(double x, double y) {
    bool is_undefined = x < 0 || x != x || y != y || (y == 0 && (x == 0 || x == INFINITY)) ||
                        (x == 1 && __builtin_fabs(y) == INFINITY);
    return is_undefined ? NAN : pow(__builtin_fabs(x), y);
}
FOR_EACH_LENGTH(BINARY_VECTOR, double, powr, double)

// Its `remquo` takes a subnormal float for zero, and libdevice's gives three bits of the seven. Widening is exact.
#define WIDENED(length, x) __builtin_convertvector(x, double##length)
#define REMQUO_VECTOR(length, space)                                                                                   \
    BUILTIN float##length remquo(float##length x, float##length y, space int##length *quotient) {                      \
        return __builtin_convertvector(remquo(WIDENED(length, x), WIDENED(length, y), quotient), float##length);       \
    }
#define REMQUO_INTO(space)                                                                                             \
    BUILTIN double remquo(double, double, space int *);                                                                \
    BUILTIN float remquo(float x, float y, space int *quotient) { return remquo((double)x, (double)y, quotient); }     \
    FOR_EACH_LENGTH(DECLARE_REMQUO, space)                                                                             \
    FOR_EACH_LENGTH(REMQUO_VECTOR, space)
#define DECLARE_REMQUO(length, space)                                                                                  \
    BUILTIN double##length remquo(double##length, double##length, space int##length *);
REMQUO_INTO(generic)
REMQUO_INTO(global)
REMQUO_INTO(local)

// libclc's `isinf` of a vector gives 1 for true, not -1, so the vectors of what calls it miss the infinities too.
BUILTIN int isinf(float);
BUILTIN int isinf(double);
BUILTIN double log1p(double);
BUILTIN double atan2pi(double, double);
#define IS_INFINITE(length, T, Truth)                                                                                  \
    BUILTIN Truth##length isinf(T##length x) { return __builtin_elementwise_abs(x) == (T)INFINITY; }
FOR_EACH_LENGTH(IS_INFINITE, float, int)
FOR_EACH_LENGTH(IS_INFINITE, double, long)
FOR_EACH_LENGTH(UNARY_VECTOR, double, log1p)
FOR_EACH_LENGTH(BINARY_VECTOR, double, atan2pi, double)

// The whole part of a number, and the rest. `fract` also keeps the sign of a zero, which libclc's loses.
#define SPLIT(length, T, almost_one, space)                                                                            \
    BUILTIN T##length modf(T##length x, space T##length *whole) {                                                      \
        *whole = __builtin_elementwise_trunc(x);                                                                       \
        return __builtin_elementwise_copysign(x == *whole ? (T)0 : x - *whole, x);                                     \
    }                                                                                                                  \
    BUILTIN T##length fract(T##length x, space T##length *whole) {                                                     \
        *whole = __builtin_elementwise_floor(x);                                                                       \
        T##length rest = x - *whole > almost_one ? almost_one : x - *whole;                                            \
        return x == 0 || isinf(x) ? __builtin_elementwise_copysign((T##length)0, x) : rest;                            \
    }
#define SPLIT_INTO(space)                                                                                              \
    SPLIT(, float, 0x1.fffffep-1f, space)                                                                              \
    SPLIT(, double, 0x1.fffffffffffffp-1, space)                                                                       \
    FOR_EACH_LENGTH(SPLIT, float, 0x1.fffffep-1f, space)                                                               \
    FOR_EACH_LENGTH(SPLIT, double, 0x1.fffffffffffffp-1, space)
SPLIT_INTO(generic)
SPLIT_INTO(global)
SPLIT_INTO(local)
