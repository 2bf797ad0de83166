// The gamma function and its logarithm, and the parts of them that distributions are built from.
#pragma once
#include "settled/math/exponential.hpp"
#include "settled/math/library_coefficients.hpp"
#include "settled/math/trigonometric.hpp"

namespace settled::math {

constexpr double log_root_two_pi = 0x1.d67f1c864beb5p-1, root_two_pi = 0x1.40d931ff62706p+1;
constexpr double stirling_from = 10;

// The logarithm of the gamma function, less Stirling's formula, is a series in odd powers of 1 / x.
const double stirling_terms[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                 1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};

SETTLED_INLINE double stirling_series(double x) { return horner(1 / (x * x), stirling_terms) / x; }

// 1 / gamma(1 + t) - 1 for t in [-1/2, 3/2]. It keeps its relative accuracy at both zeros.
SETTLED_INLINE double inverse_gamma_excess(double t) {
    return t * (t - 1) * inverse_gamma_series(t - 0.5);
}

// lgamma(1 + t), on the same interval.
SETTLED_INLINE double lgamma_beside_one(double t) {
    return out_of_line([=]() -> double { return 0 - log1p(inverse_gamma_excess(t)); });
}

// For a positive x below 24, where every factorial is exact.
SETTLED_INLINE double gamma_by_recurrence(double x) {
    return out_of_line([=]() mutable -> double {
        Wide<double> product{1, 0};
        for (; x > 2.5; x -= 1) {
            double low = product.low * (x - 1);
            product = exact_product(product.high, x - 1);
            product.low += low;
        }
        double excess = inverse_gamma_excess(x < 0.5 ? x : x - 1);
        return (product.high + product.low) / (x < 0.5 ? fma(excess, x, x) : 1 + excess);
    });
}

// To about 62 bits, from `stirling_from` to 2^52.
SETTLED_INLINE Wide<double> wide_lgamma(double x) {
    return out_of_line([=]() -> Wide<double> {
        Wide<double> logarithm = wide_log(x);
        Wide<double> product = exact_product(x - 0.5, logarithm.high);
        Wide<double> large = exact_sum(product.high, -x);
        double low = fma(x - 0.5, logarithm.low, product.low + large.low);
        return exact_sum(large.high, log_root_two_pi + (stirling_series(x) + low));
    });
}

SETTLED_INLINE double lgamma_positive(double x) {
    return out_of_line([=]() -> double {
        if (x <= 2.5) return x < 0.5 ? lgamma_beside_one(x) - log(x) : lgamma_beside_one(x - 1);
        if (x < stirling_from) return log(gamma_by_recurrence(x));
        return x < 0x1p60 ? wide_lgamma(x).high : x * (log(x) - 1);
    });
}

// gamma(x) gamma(-x), by Euler's reflection.
SETTLED_INLINE double gamma_times_mirror(double x) { return -2 * half_pi / (x * sinpi(x)); }

SETTLED_INLINE double lgamma(double x) {
    return out_of_line([=]() -> double {
        if (x > 0) return lgamma_positive(x);
        if (x == floor(x)) return infinity<double>();
        if (x > -0.5) return lgamma_beside_one(x) - log(-x);
        return isnan(x) ? x : log(fabs(gamma_times_mirror(x))) - lgamma_positive(-x);
    });
}

SETTLED_INLINE double tgamma(double x) {
    return out_of_line([=]() -> double {
        if (isnan(x) || (x < 0 && x == floor(x))) return not_a_number<double>();
        if (x == 0) return 1 / x;
        if (x >= 24) return x < 172 ? wide_exp(wide_lgamma(x)) : infinity<double>();
        if (x > -0.5) return gamma_by_recurrence(x);
        double product = gamma_times_mirror(x);
        if (x > -24) return product / gamma_by_recurrence(-x);
        // In two halves, as gamma(-x) overflows before the result underflows.
        Wide<double> logarithm = wide_lgamma(-x);
        double root = wide_exp(Wide<double>{-logarithm.high / 2, -logarithm.low / 2});
        return product * root * root;
    });
}

SETTLED_INLINE float lgamma(float x) { return float(lgamma(double(x))); }
SETTLED_INLINE float tgamma(float x) { return float(tgamma(double(x))); }

// lgamma(x) less Stirling's formula, for x >= 1.
SETTLED_INLINE double stirling_remainder(double x) {
    return out_of_line([=]() -> double {
        if (x >= stirling_from) return stirling_series(x);
        return log(gamma_by_recurrence(x)) - fma(x - 0.5, log(x), log_root_two_pi - x);
    });
}

// a^a exp(-a) / gamma(a), which neither overflows nor cancels.
SETTLED_INLINE double gamma_peak(double a) {
    return out_of_line([=]() -> double {
        if (a >= stirling_from) return sqrt(a) / root_two_pi * exp(-stirling_series(a));
        return pow_positive(a, a) * exp(-a) / gamma_by_recurrence(a);
    });
}

// x - a - a log(x / a), given x - a as it was before x was rounded (after Loader, 2000).
SETTLED_INLINE double deviance(double a, double x, double excess) {
    return out_of_line([=]() -> double {
        double relative = excess / a;
        if (relative > -0.29 && relative < 0.41) {
            double s = relative / (2 + relative), square = s * s;
            return a * s * fma(-square, fma(atanh_series(square), square, 2.0 / 3), relative);
        }
        double ratio = x / a;
        return fma(-a, ratio > 0x1p-1000 && isfinite(ratio) ? log(ratio) : log(x) - log(a), excess);
    });
}

// log(x^a gamma(b + a) / gamma(b)) for a <= 1, with an error that shrinks with a.
SETTLED_INLINE double log_rising_power(double b, double a, double x) {
    return out_of_line([=]() mutable -> double {
        double growth = 0; // the product of 1 + a / b over the steps, less one
        for (; b < stirling_from; b += 1) growth = fma(1 + growth, a / b, growth);
        // Horner's rule gives the slope of Stirling's series between two points without a
        // subtraction.
        double from = 1 / b, to = 1 / (b + a), even = 0, even_slope = 0;
        for (int i = sizeof stirling_terms / sizeof(double); i--;) {
            even_slope = fma(even_slope, to * to, even);
            even = fma(even, from * from, stirling_terms[i]);
        }
        double slope = fma(even_slope * (from + to), to, even);
        // (b + a - 1/2) log(1 + r) - a, in a form that survives an underflow of r = a / b.
        double ratio = a / b, log_per_ratio = ratio > 0x1p-60 ? log1p(ratio) / ratio : 1;
        double stirling = fma(1 + (a - 0.5) / b, log_per_ratio, -1.0) - slope * from * to;
        double log_product = x > 0x1p-1000 ? log(x * b) : log(x) + log(b);
        return fma(a, stirling + log_product, -log1p(growth));
    });
}

} // namespace settled::math
