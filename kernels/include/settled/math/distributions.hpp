// The normal and Student's distribution functions, and their inverses.
#pragma once
#include "settled/math/incomplete.hpp"
#include "settled/math/special.hpp"

namespace settled::math {

SETTLED_INLINE double ndtr(double x) {
    return out_of_line([=]() -> double {
        constexpr double root_half_rest = -0x1.bdd3413b26456p-55;
        double size = fabs(clamp_magnitude(x, 40.0));
        // The tail is so steep that the rounding of x / sqrt 2 has to be made up for.
        Wide<double> scaled = exact_product(size, root_half<double>);
        double lost = fma(size, root_half_rest, scaled.low);
        double tail = erfc_of_magnitude(scaled.high) / 2;
        tail = fma(-2 * scaled.high * lost, tail, tail);
        return x == 0 ? 0.5 : x < 0 ? tail : 1 - tail;
    });
}

// Polynomials in w = -log(4 p (1 - p)), which is Giles's variable (2011), or in its logarithm.
SETTLED_INLINE double ndtri(double p) {
    return out_of_line([=]() -> double {
        if (!(p > 0 && p < 1))
            return p == 0 || p == 1 ? (p - 0.5) * infinity<double>() : not_a_number<double>();
        double w = -log(4 * fma(-p, p, p));
        if (w < 4) return fma(2.0, p, -1.0) * ndtri_centre_series(w - 2);
        double x = log_normal(w / (w < 32 ? 12 : 150)), root = sqrt(2 * w);
        return copysign(fma(w < 32 ? ndtri_near_series(x) : ndtri_far_series(x), root, root),
                        p - 0.5);
    });
}

// For a draw, which lies strictly inside (0, 1). Only one in a hundred leaves the inlined part.
SETTLED_INLINE double ndtri_of_draw(double p) {
    double w = -log_normal(4 * fma(-p, p, p));
    return __builtin_expect(w < 4, true) ? fma(2.0, p, -1.0) * ndtri_centre_series(w - 2)
                                         : ndtri(p);
}

// From here on, Student's law and the normal one round to the same numbers.
constexpr double normal_from_df = 1e25;

// The lower tail of this point is the mass beyond -t and t.
SETTLED_INLINE BetaPoint student_point(double df, double t) {
    double ratio = t * (t / df);
    return BetaPoint::at(df / 2, 0.5, 1 / (1 + ratio), ratio / (1 + ratio));
}

SETTLED_INLINE double stdtr(double df, double t) {
    return out_of_line([=]() -> double {
        if (!(df > 0) || isnan(t)) return not_a_number<double>();
        if (df >= normal_from_df || isinf(t)) return ndtr(t);
        // Far out the tail is a power of t, whose square might overflow.
        double size = fabs(t), near = lesser(size, 0x1p64 * sqrt(df));
        double tail = beta_tails(student_point(df, near)).lower / 2;
        if (near < size) tail *= exp(df * (log(near) - log(size)));
        return t < 0 ? tail : 1 - tail;
    });
}

// log(a B(a, 1/2))
SETTLED_INLINE double log_student_scale(double a) {
    if (a < 1) return lgamma_beside_one(a) - log_rising_power(0.5, a, 1);
    return log(a) + (log_root_two_pi - ln2 / 2) - log_rising_power(a, 0.5, 1);
}

// Newton's method on the logarithms of t and of the lesser mass, inside or outside. That curve is
// concave, so the steps converge.
SETTLED_INLINE double stdtrit(double df, double p) {
    return out_of_line([=]() -> double {
        if (!(df > 0)) return not_a_number<double>();
        double z = ndtri(p);
        if (df >= normal_from_df || z == 0 || !isfinite(z)) return z;
        double outside = 2 * lesser(p, 1 - p);
        // The tail's first term gives a bound on log(1 + t^2 / df), which far out is the answer.
        double depth = -2 * (log(outside) + log_student_scale(df / 2)) / df;
        if (depth > 40) return copysign(exp((depth + log(df)) / 2), z);
        double t = greater(fabs(z), sqrt(df * expm1(greater(depth, 0.0))));
        SETTLED_ROLLED
        for (int round = 0; round < 50; ++round) {
            BetaPoint point = student_point(df, t);
            Tails tails = beta_tails(point);
            double mass = outside < 0.5 ? tails.lower : tails.upper;
            double miss = outside < 0.5 ? log(mass / outside) : log((1 - outside) / mass);
            double step = miss * (mass / point.height()) / (2 * point.peak());
            t = fma(t, expm1(step), t);
            if (fabs(step) < 0x1p-30) return copysign(t, z);
            if (!isfinite(step)) break;
        }
        return not_a_number<double>();
    });
}

SETTLED_INLINE float ndtr(float x) { return float(ndtr(double(x))); }
SETTLED_INLINE float ndtri(float p) { return float(ndtri(double(p))); }
SETTLED_INLINE float stdtr(float df, float t) { return float(stdtr(double(df), double(t))); }
SETTLED_INLINE float stdtrit(float df, float p) { return float(stdtrit(double(df), double(p))); }

} // namespace settled::math
