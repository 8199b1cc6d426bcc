// Spells a builtin's overloads for every length of vector and every address space, given the scalar one.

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

// Every length of a builtin, from an expression in `x` and `y`.
#define UNARY(T, name, value)                                                                                          \
    BUILTIN T name(T x) { return value; }                                                                              \
    FOR_EACH_LENGTH(UNARY_VECTOR, T, name)
#define BINARY(T, name, Y, value)                                                                                      \
    BUILTIN T name(T x, Y y) { return value; }                                                                         \
    FOR_EACH_LENGTH(BINARY_VECTOR, T, name, Y)

// The same for one that writes a second result, from an expression that sets `*second`, of type `S`. `ARGUMENTS` is
// `X` or `X_AND_Y`. On NVIDIA a private pointer is a generic one.
#define X(before, after) before x after
#define X_AND_Y(before, after) before x after, before y after
#define WITH_SECOND(T, name, ARGUMENTS, S, value)                                                                      \
    BUILTIN T name(ARGUMENTS(T, ), generic S *second) { return value; }                                                \
    FOR_EACH_LENGTH(SECOND_VECTOR, T, name, ARGUMENTS, S)                                                              \
    SECOND_ELSEWHERE(, T, name, ARGUMENTS, S)                                                                          \
    FOR_EACH_LENGTH(SECOND_ELSEWHERE, T, name, ARGUMENTS, S)
#define SECOND_VECTOR(length, T, name, ARGUMENTS, S)                                                                   \
    BUILTIN T##length name(ARGUMENTS(T##length, ), generic S##length *second) {                                        \
        T##length result;                                                                                              \
        S##length seconds;                                                                                             \
        for (int i = 0; i < length; i++) {                                                                             \
            S lane;                                                                                                    \
            result[i] = name(ARGUMENTS(, [i]), &lane);                                                                 \
            seconds[i] = lane;                                                                                         \
        }                                                                                                              \
        *second = seconds;                                                                                             \
        return result;                                                                                                 \
    }
#define SECOND_ELSEWHERE(length, T, name, ARGUMENTS, S)                                                                \
    SECOND_IN(global, T##length, name, ARGUMENTS, S##length) SECOND_IN(local, T##length, name, ARGUMENTS, S##length)
#define SECOND_IN(space, T, name, ARGUMENTS, S)                                                                        \
    BUILTIN T name(ARGUMENTS(T, ), space S *second) { return name(ARGUMENTS(, ), (generic S *)second); }
