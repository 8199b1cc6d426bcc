// NVIDIA's arithmetic instructions, as far as the tests reach them. The approximate ones are as exact as the host's.

#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static float flushed(float x) { return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x; }

float nvvm_ex2_approx_f32(float x) { return exp2f(x); }
float nvvm_ex2_approx_ftz_f32(float x) { return flushed(exp2f(x)); }
float nvvm_lg2_approx_f(float x) { return log2f(x); }
float nvvm_lg2_approx_ftz_f(float x) { return log2f(flushed(x)); }
float nvvm_div_approx_f(float x, float y) { return x / y; }
float ptx_rcp_approx_ftz_f32(float x) { return flushed(1 / flushed(x)); }
double nvvm_rcp_approx_ftz_d(double x) { return 1 / x; }
double ptx_rsqrt_approx_ftz_f64(double x) { return 1 / sqrt(x); }
double nvvm_rsqrt_approx_d(double x) { return 1 / sqrtl(x); }
float nvvm_rsqrt_approx_ftz_f(float x) { return 1 / sqrtf(flushed(x)); }
float nvvm_rsqrt_approx_f(float x) { return 1 / sqrtf(x); }

float nvvm_sqrt_rn_f(float x) { return sqrtf(x); }
float nvvm_fabs_f32(float x) { return fabsf(x); }
double nvvm_fabs_f64(double x) { return fabs(x); }
float nvvm_add_rn_f(float x, float y) { return x + y; }
double nvvm_add_rn_d(double x, double y) { return x + y; }
float nvvm_mul_rn_f(float x, float y) { return x * y; }
double nvvm_mul_rn_d(double x, double y) { return x * y; }

// The interpreter has no rounding modes, so this rounds to the nearest and then steps to a neighbour.
static float fused(int rounding, float x, float y, float z) {
    double product = (double)x * y, sum = product + z, part = sum - product;
    union {
        float real;
        uint32_t bits;
    } result = {sum};
    double rest = (sum - result.real) + ((product - (sum - part)) + (z - part));
    if (rounding == FE_DOWNWARD ? rest < 0 : rest * sum < 0) {
        result.bits += rounding == FE_DOWNWARD && sum < 0 ? 1 : -1;
    }
    return result.real;
}

float nvvm_fma_rz_f(float x, float y, float z) { return fused(FE_TOWARDZERO, x, y, z); }
float nvvm_fma_rm_f(float x, float y, float z) { return fused(FE_DOWNWARD, x, y, z); }
float nvvm_add_rz_f(float x, float y) { return fused(FE_TOWARDZERO, x, 1, y); }
float nvvm_mul_rz_f(float x, float y) { return fused(FE_TOWARDZERO, x, y, -0.0f); }
float nvvm_saturate_f(float x) { return fminf(fmaxf(x, 0), 1); }

// Despite their names these are `cvt.rni`, which takes a tie to the even neighbour.
float nvvm_round_f(float x) { return rintf(x); }
double nvvm_round_d(double x) { return rint(x); }

int32_t nvvm_f2i_rz(float x) { return isnan(x) ? 0 : fmin(fmax(x, INT32_MIN), INT32_MAX); }
int32_t nvvm_f2i_rn(float x) { return nvvm_f2i_rz(rintf(x)); }
int32_t nvvm_d2i_rn(double x) { return isnan(x) ? 0 : fmin(fmax(rint(x), INT32_MIN), INT32_MAX); }

static uint64_t bits_of_double(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

uint32_t nvvm_d2i_lo(double x) { return bits_of_double(x); }
uint32_t nvvm_d2i_hi(double x) { return bits_of_double(x) >> 32; }

double nvvm_lohi_i2d(uint32_t low, uint32_t high) {
    uint64_t bits = (uint64_t)high << 32 | low;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}
