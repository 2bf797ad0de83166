// Written by tools/fit_coefficients.py.
#pragma once
#include "settled/math/basic.hpp"

namespace settled::math {

// (exp(x) - 1 - x) / x^2
SETTLED_INLINE float exp_series(float x) {
    return polynomial(x, 0x1.p-1f, 0x1.5554dcp-3f, 0x1.5555p-5f, 0x1.120c38p-7f, 0x1.6d308ep-10f);
}
SETTLED_TABLE double exp_terms[] = {0x1.p-1,
                                    0x1.5555555555557p-3,
                                    0x1.5555555555556p-5,
                                    0x1.1111111110045p-7,
                                    0x1.6c16c16c15fefp-10,
                                    0x1.a01a01ac27468p-13,
                                    0x1.a01a01a82049dp-16,
                                    0x1.71de018a4e96dp-19,
                                    0x1.27e4d7fddc246p-22,
                                    0x1.af4f1961bbff2p-26,
                                    0x1.1f7919372ca92p-29};
SETTLED_INLINE double exp_series(double x) { return polynomial(x, exp_terms); }

// 2 (2^x - 1) / x
SETTLED_INLINE float exp2_series(float x) {
    return polynomial(x, 0x1.62e43p+0f, 0x1.ebfa4ap-2f, 0x1.c6af9cp-4f, 0x1.3cbfb6p-6f,
                      0x1.5ef5dp-9f);
}
SETTLED_TABLE double exp2_terms[] = {
    0x1.62e42fefa39efp+0,  0x1.ebfbdff82c58fp-2,  0x1.c6b08d704a1dp-4,   0x1.3b2ab6fba4d46p-6,
    0x1.5d87fe7875782p-9,  0x1.430912f8c2fe2p-12, 0x1.ffcbfd4249b76p-16, 0x1.62c020e4f86ddp-19,
    0x1.b5234280152fcp-23, 0x1.e4d407e19bab6p-27, 0x1.ec56d001efe46p-31, 0x1.bdeac2a791191p-35};
SETTLED_INLINE double exp2_series(double x) { return polynomial(x, exp2_terms); }

// (log(1 + x) - x) / x^2
SETTLED_INLINE float log_series(float x) {
    return polynomial(x, -0x1.fffffcp-2f, 0x1.55563p-2f, -0x1.000464p-2f, 0x1.990d02p-3f,
                      -0x1.536da2p-3f, 0x1.2f30d4p-3f, -0x1.242dc6p-3f, 0x1.71804cp-4f);
}

// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, at x = s^2
SETTLED_TABLE double atanh_terms[] = {
    0x1.999999999999ap-2, 0x1.24924924922ffp-2, 0x1.c71c71c74c086p-3, 0x1.745d173d59163p-3,
    0x1.3b13a995a560fp-3, 0x1.11155d63fd742p-3, 0x1.e016bcdc54947p-4, 0x1.dac2bfd589242p-4};
SETTLED_INLINE double atanh_series(double x) { return polynomial(x, atanh_terms); }

// (sin(s) - s) / s^3, at x = s^2
SETTLED_INLINE float sin_series(float x) {
    return polynomial(x, -0x1.555552p-3f, 0x1.110bep-7f, -0x1.9ab022p-13f);
}
SETTLED_TABLE double sin_terms[] = {-0x1.5555555555555p-3,  0x1.1111111110c7p-7,
                                    -0x1.a01a019e9bddcp-13, 0x1.71de37aa742c3p-19,
                                    -0x1.ae6019217ba84p-26, 0x1.5e0eab5cd8d78p-33};
SETTLED_INLINE double sin_series(double x) { return polynomial(x, sin_terms); }

// (cos(s) - 1) / s^2, at x = s^2
SETTLED_INLINE float cos_series(float x) {
    return polynomial(x, -0x1.p-1f, 0x1.55554ep-5f, -0x1.6c0e6p-10f, 0x1.9a7cf6p-16f);
}
SETTLED_TABLE double cos_terms[] = {-0x1.p-1,
                                    0x1.5555555555552p-5,
                                    -0x1.6c16c16c15f3ap-10,
                                    0x1.a01a019e0521ap-16,
                                    -0x1.27e4f8faebe9ap-22,
                                    0x1.1eea8c569d18cp-29,
                                    -0x1.8fffca67d7092p-37};
SETTLED_INLINE double cos_series(double x) { return polynomial(x, cos_terms); }

// sin(pi s) / s, at x = s^2
SETTLED_INLINE float sinpi_series(float x) {
    return polynomial(x, 0x1.921fb6p+1f, -0x1.4abbdap+2f, 0x1.466b8ap+1f, -0x1.328aeep-1f,
                      0x1.41308p-4f);
}
SETTLED_TABLE double sinpi_terms[] = {
    0x1.921fb54442d18p+1,  -0x1.4abbce625be38p+2,  0x1.466bc67759f01p+1,
    -0x1.32d2cce5dfa3fp-1, 0x1.50783467448f2p-4,   -0x1.e3073fc6ff41fp-8,
    0x1.e8ef9496bdecp-12,  -0x1.6eeefdf0cfe6dp-16, 0x1.8cd3a98800ccdp-21};
SETTLED_INLINE double sinpi_series(double x) { return polynomial(x, sinpi_terms); }

// (atan(s) - s) / s^3, at x = s^2
SETTLED_INLINE float atan_series(float x) {
    return polynomial(x, -0x1.555554p-2f, 0x1.999838p-3f, -0x1.246d7ep-3f, 0x1.c4026p-4f,
                      -0x1.62e56p-4f, 0x1.00bb48p-4f, -0x1.27ab2ap-5f, 0x1.bf3cfap-7f,
                      -0x1.3d99d8p-9f);
}
SETTLED_TABLE double atan_terms[] = {
    -0x1.5555555555555p-2, 0x1.999999999987ep-3, -0x1.249249248a387p-3,  0x1.c71c71c3cfb5fp-4,
    -0x1.745d16e54a554p-4, 0x1.3b13aa464c4d8p-4, -0x1.1110b9b161e9cp-4,  0x1.e1dbbb866062fp-5,
    -0x1.aeff2c2b9ede5p-5, 0x1.8544a63058cd5p-5, -0x1.60db0e1646144p-5,  0x1.3d199fa65d112p-5,
    -0x1.143967b5a8bcfp-5, 0x1.c2f818f442a01p-6, -0x1.4ad7276a5e909p-6,  0x1.a0c3bdea05e8ap-7,
    -0x1.ad6d8d71dbd63p-8, 0x1.5670bd14384cdp-9, -0x1.888445c2d04a4p-11, 0x1.1dca5c421d128p-13,
    -0x1.8b4d97ffd984cp-17};
SETTLED_INLINE double atan_series(double x) { return polynomial(x, atan_terms); }

// erf(s) / s, at x = s^2
SETTLED_TABLE double erf_terms[] = {
    0x1.20dd750429b6dp+0,  -0x1.812746b0379c9p-2,  0x1.ce2f21a041d26p-4,  -0x1.b82ce312528bdp-6,
    0x1.565bcd076c353p-8,  -0x1.c02db2e0d9dd2p-11, 0x1.f9a30892a8ee5p-14, -0x1.f4d02bdd2a786p-17,
    0x1.b9caef445a0c6p-20, -0x1.5e7ff2475facap-23, 0x1.f176765578612p-27, -0x1.267201653e738p-30,
    0x1.aef17b442dac3p-35};
SETTLED_INLINE double erf_series(double x) { return polynomial(x, erf_terms); }

// (1 + 2 s) exp(s^2) erfc(s), at x = (s - 4) / (s + 4)
SETTLED_TABLE double erfc_terms[] = {
    0x1.3ba5916e9fd7fp+0,  -0x1.1df1ad154a28fp-3,  0x1.f7f5df66fcac8p-7,   0x1.16ecefcfa53f2p-4,
    -0x1.9ddb23c3e550bp-4, 0x1.7fee004e12136p-4,   -0x1.0fb06dfe8942fp-4,  0x1.3079edf67a49bp-5,
    -0x1.0962387b89c65p-6, 0x1.49c6728d2a934p-8,   -0x1.8d4aa0d6c041bp-11, -0x1.a1df2d684d247p-13,
    0x1.3be0a42696dcap-13, -0x1.99580c99a8832p-16, -0x1.78940a879da99p-17, 0x1.7f1aa5dc17517p-18,
    0x1.3c769781eda74p-22, -0x1.ba4faf932e55ap-21, 0x1.3f3ed0f2d286fp-24,  0x1.d32ad8eeb69b5p-24,
    -0x1.38c7de6fde98p-26, -0x1.d597a3efa9728p-27, 0x1.1b62d13d8c09bp-29,  0x1.5f3e01f8030aap-30};
SETTLED_INLINE double erfc_series(double x) { return polynomial(x, erfc_terms); }

// 2 / (2 + x)
SETTLED_INLINE float reciprocal_series(float x) {
    return polynomial(x, 0x1.000008p+0f, -0x1.fffcfap-2f, 0x1.ffd742p-3f, -0x1.0106c2p-3f,
                      0x1.08bb1cp-4f, -0x1.c2c4d6p-6f);
}

// (log((2 + s) / (2 - s)) - s) / s^3 - float(1 / 12), at x = s^2
SETTLED_INLINE float log_ratio_series(float x) {
    return polynomial(x, -0x1.68ca7ap-29f, 0x1.9999ecp-7f, 0x1.245bfcp-9f, 0x1.dddddp-12f);
}

// erf(s) / s - 1, at x = s^2
SETTLED_INLINE float erf_excess_series(float x) {
    return polynomial(x, 0x1.06eba8p-3f, -0x1.81273ep-2f, 0x1.ce2cf4p-4f, -0x1.b7f8c8p-6f,
                      0x1.5403d2p-8f, -0x1.a3ebf6p-11f, 0x1.4952d2p-14f);
}

// log2(erfc(1 + x))
SETTLED_INLINE float log2_erfc_series(float x) {
    return polynomial(x, -0x1.558eaep+1f, -0x1.e75322p+1f, -0x1.37636ap+0f, -0x1.ea813ep-5f,
                      0x1.d39084p-7f, -0x1.58d966p-9f, 0x1.1725p-12f);
}

// (2 + s) exp(s^2) erfc(s) - 1, at x = (s - 2) / (s + 2)
SETTLED_INLINE float erfc_excess_series(float x) {
    return polynomial(x, 0x1.619c7p-6f, -0x1.5fd388p-1f, 0x1.1e2ddap-2f, -0x1.2a866ep-5f,
                      -0x1.60596ap-6f, 0x1.a819c4p-8f, 0x1.913d6cp-9f, -0x1.ae527cp-11f,
                      -0x1.339d2ap-11f, 0x1.3a01dep-15f, 0x1.079bfep-14f);
}

// 2 / pi in binary, from the word before the point.
const u64 two_over_pi[] = {0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0,
                           0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
                           0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                           0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
                           0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
                           0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea,
                           0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab, 0xf0cfbc209af4361d};

} // namespace settled::math
