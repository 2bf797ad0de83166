// Written by tools/fit_coefficients.py.
#pragma once
#include "settled/math/basic.hpp"

namespace settled::math {

// (1 / gamma(1 + t) - 1) / (t (t - 1)), at x = t - 1 / 2
SETTLED_INLINE double inverse_gamma_series(double x) {
    const double terms[] = {-0x1.06eba8214db69p-1,  0x1.514d3d90584b3p-3,  0x1.ae7f941ca4a6dp-5,
                            -0x1.54ea68a3b3db5p-5,  0x1.9f4a6bce214e2p-8,  0x1.1ad8e56f94313p-9,
                            -0x1.217981775036ep-10, 0x1.383d43a9d19cap-13, 0x1.b256f998d712cp-16,
                            -0x1.d1c7142e0ef76p-17, 0x1.1e676df2abfdp-19,  0x1.0b28cc44029c5p-24,
                            -0x1.7fefb7c68fd92p-24, 0x1.24a2810eb8c22p-26, -0x1.e182234cb4e67p-31,
                            -0x1.25c15e064c11ep-32, 0x1.8e60717c2cba9p-35, -0x1.642ebb9b8884ep-37,
                            0x1.c694ee48586d9p-37,  0x1.305c31d4400c5p-40, -0x1.60a284ca9171ap-39,
                            -0x1.72d94fee095eep-43};
    return horner(x, terms);
}

// ndtri(p) / (2 p - 1), at x = w - 2, where w = -log(4 p (1 - p))
SETTLED_INLINE double ndtri_centre_series(double x) {
    const double terms[] = {0x1.f29aec2be3e76p+0,   0x1.69b3eab04ee5p-2,    -0x1.6cd293ae80a12p-9,
                            -0x1.39a9bdc7b5c7cp-9,  0x1.403765915ba8p-12,   0x1.67c4b06b5f626p-17,
                            -0x1.ce9e28cdf8471p-18, 0x1.e14720fa7cce8p-22,  0x1.a37bc6115fe55p-24,
                            -0x1.395283040ebcdp-26, -0x1.8e8fb8cb77de4p-32, 0x1.c90605df010dcp-32,
                            -0x1.08383e2ef67e6p-35, -0x1.aed383d48ae88p-38, 0x1.5155a4343d736p-40,
                            0x1.a39dcd0790ce4p-46,  -0x1.00786a3d7517ap-45, 0x1.268366c768dfp-49,
                            0x1.1b7dfeb5e51adp-51,  -0x1.7e2e91a065debp-54, -0x1.c6540bcf57e43p-58,
                            0x1.e2505e561e89ap-60};
    return horner(x, terms);
}

// |ndtri(p)| / sqrt(2 w) - 1, at x = log(w / 12)
SETTLED_INLINE double ndtri_near_series(double x) {
    const double terms[] = {-0x1.85afe4e45dfa5p-5,  0x1.c09ba34488cebp-6,   -0x1.05886772f8c0fp-8,
                            -0x1.9c348fcc277d8p-10, 0x1.d7456d4408d9ep-11,  -0x1.23bcb0f88db9ep-13,
                            -0x1.5ba565aab80fep-14, 0x1.6aba71cc47c5ep-14,  -0x1.15f071a3e3bc9p-15,
                            -0x1.9a5e409143a36p-17, 0x1.670bb57745bbbp-16,  -0x1.6ca5ab2548d68p-18,
                            -0x1.d1282cd1c1d3cp-18, 0x1.40a776983d167p-18,  0x1.7223fe0c9a8f3p-20,
                            -0x1.2666992824334p-19, -0x1.306c47c0388cfp-24, 0x1.9c089baa3170dp-21,
                            -0x1.1469b05b3ddf5p-24, -0x1.d7a50500afdb1p-23, 0x1.c84fc7aea170ep-26,
                            0x1.ae3acd14e6513p-25,  -0x1.56803def5c885p-28, -0x1.131d672af1c24p-27,
                            0x1.a70c9c5f0c4bp-32,   0x1.629a44af75292p-31};
    return horner(x, terms);
}

// |ndtri(p)| / sqrt(2 w) - 1, at x = log(w / 150)
SETTLED_INLINE double ndtri_far_series(double x) {
    const double terms[] = {-0x1.04fcd5a762961p-7,  0x1.9d4f5b705213fp-8,   -0x1.30e1d74566a2ap-9,
                            0x1.0660b54acbdd4p-11,  -0x1.dbdafe7cccc7dp-15, -0x1.24f745faaa05bp-19,
                            0x1.56749dc7eeaep-19,   -0x1.5cb899b4ee1f5p-21, 0x1.cc5cdf12f878dp-24,
                            -0x1.9ac2871458519p-27, 0x1.101ae02340566p-31,  0x1.6a31efbf4965dp-33,
                            -0x1.ea49b699973f5p-35, 0x1.72d88c6a7e2d3p-37,  -0x1.79fb462588ad1p-40,
                            0x1.58d653b6c8256p-44,  0x1.138a75f1366d7p-46,  -0x1.bc04a4872c19cp-48,
                            0x1.a427323230369p-50,  -0x1.0e76e8c5360c2p-52, -0x1.73f6c16507cf8p-57,
                            0x1.42522b30b1255p-57};
    return horner(x, terms);
}

// The positive half of the 16 nodes on [-1, 1], with their weights.
const double gauss_legendre[][2] = {
    {0x1.852bd6676a9f9p-4, 0x1.83feae80e4dfcp-3}, {0x1.205cae642337cp-2, 0x1.75f8c77e0c00fp-3},
    {0x1.d50259a43a772p-2, 0x1.5a6ebbb5a75fcp-3}, {0x1.3c5a466d5e8b8p-1, 0x1.325f61bca3cbfp-3},
    {0x1.82c45dda4726bp-1, 0x1.fe7af2bad386ap-4}, {0x1.bb3403514e483p-1, 0x1.85c4ee79cc258p-4},
    {0x1.e39f56616f9bp-1, 0x1.fdfb1a2c1265dp-5},  {0x1.fa92c264d787ep-1, 0x1.bcddab4b7c211p-6},
};

} // namespace settled::math
