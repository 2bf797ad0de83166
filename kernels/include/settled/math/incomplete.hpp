// The regularised incomplete gamma and beta functions.
//
// Each is a power series beside a pole of its density, and elsewhere a continued fraction for the
// tail away from the mean. With large parameters a fraction is slow near the mean, so there it is
// taken three deviations out, and the rest is integrated. No case takes more steps as they grow.
#pragma once
#include "settled/math/gamma.hpp"

namespace settled::math {

// The masses below and above a point, each with its own relative accuracy.
struct Tails {
    double lower, upper;

    SETTLED_INLINE Tails mirrored() const { return {upper, lower}; }
};

constexpr int most_terms = 400; // about four times what any argument is known to need
constexpr double narrow_from = 100, bridged_deviations = 3;

struct Link {
    double numerator, denominator;
};

// first + n1 / (d1 + n2 / (d2 + ...)), by Steed's method.
template <class Links> SETTLED_INLINE double continued_fraction(double first, Links link_at) {
    double sum = first, change = -1, inverse = 1;
    SETTLED_ROLLED
    for (int m = 1; m < most_terms; ++m) {
        Link link = link_at(double(m));
        double carried = link.numerator * inverse;
        inverse = 1 / (m == 1 ? link.denominator : link.denominator + carried);
        change *= -carried * inverse;
        sum += change;
        if (fabs(change) <= 0x1p-56 * sum) return sum;
    }
    return not_a_number<double>();
}

template <class Density> SETTLED_INLINE double integral(double from, double to, Density density) {
    double radius = (to - from) / 2, sum = 0;
    SETTLED_ROLLED
    for (u32 i = 0; i < sizeof gauss_legendre / sizeof(double); ++i) {
        const double* node = gauss_legendre[i / 2];
        sum = fma(node[1], density(fma(i % 2 ? radius : -radius, node[0], from + radius)), sum);
    }
    return sum * radius;
}

// The lower tail is exp(log_first) (1 + a sum(c_n / (a + n))), with c_n = c_(n-1) (step / n +
// drift).
SETTLED_INLINE Tails tails_by_series(double a, double log_first, double step, double drift) {
    return out_of_line([=]() -> Tails {
        double term = 1, sum = 0;
        SETTLED_ROLLED
        for (int n = 1; n < most_terms && fabs(term) > 0x1p-56 * fabs(sum); ++n) {
            term *= step / n + drift;
            sum += term / (a + n);
        }
        double first = exp(log_first), rest = first * a * sum;
        return {lesser(first + rest, 1.0), lesser(-expm1(log_first) - rest, 1.0)};
    });
}

// The mass of a gamma law beyond x = a + excess, on the side away from a.
SETTLED_INLINE double gamma_far_tail(double a, double x, double excess) {
    return out_of_line([=]() -> double {
        double height = exp(-deviance(a, x, excess)), gap = fabs(excess);
        if (height == 0) return 0;
        // Legendre's fraction above, and below the limit of the beta function's as b grows.
        double first = excess >= 0 ? gap + 1 : a / (a + 1) * (gap + 1);
        double fraction = continued_fraction(first, [&](double m) -> Link {
            if (excess >= 0) return {m * (a - m), gap + 1 + 2 * m};
            double share = x / (a + (2 * m - 1));
            return {(a + (m - 1)) * share * share * m,
                    m + m * share + (a + m) / (a + (2 * m + 1)) * (gap + 1 + 2 * m)};
        });
        return gamma_peak(a) / fraction * height;
    });
}

SETTLED_INLINE Tails gamma_tails(double a, double x) {
    return out_of_line([=]() -> Tails {
        if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || isinf(a))))
            return {not_a_number<double>(), not_a_number<double>()};
        if (x == 0 || isinf(a)) return {0, 1};
        if (a == 0 || isinf(x)) return {1, 0};
        if (a < 1 && x < 1) return tails_by_series(a, fma(a, log(x), -lgamma_beside_one(a)), -x, 0);

        double excess = x - a, edge = copysign(bridged_deviations * sqrt(a), excess), tail;
        if (a > narrow_from && fabs(excess) < fabs(edge)) {
            double bridge = integral(excess, edge, [&](double at) {
                return exp(-deviance(a, a + at, at)) / (1 + at / a);
            });
            tail = fma(fabs(bridge), gamma_peak(a) / a, gamma_far_tail(a, a + edge, edge));
        } else {
            tail = gamma_far_tail(a, x, excess);
        }
        return excess < 0 ? Tails{tail, 1 - tail} : Tails{1 - tail, tail};
    });
}

// A beta law's parameters, and a point x = 1 - y that lies `gap` / (a + b) below its mean.
struct BetaPoint {
    double a, b, x, y, gap;

    // The lesser of x and y is taken as exact.
    static SETTLED_INLINE BetaPoint at(double a, double b, double x, double y) {
        Wide<double> total = exact_sum(a, b);
        double gap = x <= y ? fma(-total.low, x, fma(-total.high, x, a))
                            : fma(total.low, y, fma(total.high, y, -b));
        return {a, b, x, y, gap};
    }
    SETTLED_INLINE BetaPoint mirrored() const { return {b, a, y, x, -gap}; }
    SETTLED_INLINE BetaPoint with_gap(double other) const {
        return {a, b, (a - other) / (a + b), (b + other) / (a + b), other};
    }

    // Their product is x^a y^b / B(a, b).
    SETTLED_INLINE double peak() const {
        return gamma_peak(greater(a, b)) / gamma_peak(a + b) * gamma_peak(lesser(a, b));
    }
    SETTLED_INLINE double height() const { return exp(-depth()); }

    SETTLED_INLINE double depth() const {
        return deviance(a, (a + b) * x, -gap) + deviance(b, (a + b) * y, gap);
    }

    SETTLED_INLINE bool is_beside_pole() const { return a < 1 && x <= 0.5 && b * x <= 1; }
};

// For a >= 1 and a point below the mean (the fraction of DiDonato and Morris, 1992).
SETTLED_INLINE double beta_far_tail(BetaPoint point) {
    return out_of_line([=]() -> double {
        double height = point.height(), a = point.a, b = point.b, x = point.x;
        if (height == 0) return 0;
        double fraction = continued_fraction(a / (a + 1) * (point.gap + 1), [&](double m) -> Link {
            double width = a + (2 * m - 1), left = (b - m) * x;
            double reach = point.gap + 1 + m * (1 + point.y);
            return {(a + (m - 1)) / width * ((a + b + (m - 1)) * x / width) * left * m,
                    m + m * (left / width) + (a + m) / (width + 2) * reach};
        });
        return point.peak() / fraction * height;
    });
}

// For finite, positive parameters.
SETTLED_INLINE Tails beta_tails(BetaPoint point) {
    return out_of_line([=]() mutable -> Tails {
        if (point.x == 0 || point.y == 0) return point.x == 0 ? Tails{0, 1} : Tails{1, 0};
        bool mirror =
            !point.is_beside_pole() && (point.mirrored().is_beside_pole() || point.gap < 0);
        if (mirror) point = point.mirrored();
        double a = point.a, b = point.b, x = point.x;

        Tails tails;
        if (point.is_beside_pole()) {
            tails = tails_by_series(a, log_rising_power(b, a, x) - lgamma_beside_one(a), -b * x, x);
        } else {
            double variance = a * (b / (a + b)), edge = bridged_deviations * sqrt(variance),
                   bridge = 0;
            if (lesser(a, b) > narrow_from && point.gap < edge) {
                bridge = point.peak() / variance * integral(point.gap, edge, [&](double gap) {
                             return point.with_gap(gap).height() / ((1 - gap / a) * (1 + gap / b));
                         });
                point = point.with_gap(edge);
            }
            double tail = bridge + beta_far_tail(point);
            tails = {tail, 1 - tail};
        }
        return mirror ? tails.mirrored() : tails;
    });
}

SETTLED_INLINE Tails beta_tails(double a, double b, double x) {
    bool all_at_zero = a == 0 || isinf(b), all_at_one = b == 0 || isinf(a);
    if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1) || (all_at_zero && all_at_one))
        return {not_a_number<double>(), not_a_number<double>()};
    if (all_at_zero || all_at_one)
        return (all_at_zero ? x > 0 : x == 1) ? Tails{1, 0} : Tails{0, 1};
    return beta_tails(BetaPoint::at(a, b, x, 1 - x));
}

SETTLED_INLINE double betainc(double a, double b, double x) { return beta_tails(a, b, x).lower; }

SETTLED_INLINE float betainc(float a, float b, float x) {
    return float(betainc(double(a), double(b), double(x)));
}

template <class T> SETTLED_INLINE T betaincc(T a, T b, T x) { return T(beta_tails(a, b, x).upper); }
template <class T> SETTLED_INLINE T gammainc(T a, T x) { return T(gamma_tails(a, x).lower); }
template <class T> SETTLED_INLINE T gammaincc(T a, T x) { return T(gamma_tails(a, x).upper); }

} // namespace settled::math
