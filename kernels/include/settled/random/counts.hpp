// How Poisson, binomial and geometric counts are drawn, once draws.hpp has checked the arguments.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/math/exponential.hpp"
#include "settled/math/gamma.hpp"
#include "settled/math/trigonometric.hpp"

namespace settled::counts {

template <class Source> SETTLED_INLINE double uniform(Source& source) {
    return source.template uniform<double>();
}

template <class Source> SETTLED_INLINE i64 poisson_by_division(Source& source, double mean) {
    i64 count = 0;
    double term = math::exp(-mean);
    for (double left = uniform(source); left > term && term > 0x1p-60; term *= mean / ++count) {
        left -= term;
    }
    return count;
}

// The scaled remainder and term are both k! times the usual ones, which spares the divisions.
template <class Source> SETTLED_INLINE i64 poisson_by_inversion(Source& source, double mean) {
    constexpr int hopeless = 100; // only rounding can leave a remainder for so long
    for (double first = math::exp(-mean);;) {
        double left = uniform(source), term = first, count = 0;
        for (; left > term && count < hopeless; term *= mean) left = (left - term) * ++count;
        if (count < hopeless) return int(count);
    }
}

inline double log_poisson_mass(double k, double mean) {
    if (k < 16) {
        double factorial = 1;
        for (int i = 2; i <= k; ++i) factorial *= i;
        return k * math::log(mean) - mean - math::log(factorial);
    }
    // Stirling's series, arranged so that its large terms cancel before they are rounded.
    double series =
        math::polynomial(1 / (k * k), 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680) / k;
    double excess = k - mean;
    return excess - k * math::log1p(excess / mean) - math::log(4 * math::half_pi * k) / 2 - series;
}

SETTLED_COLD bool poisson_accepts(double height, double k, double mean) {
    return math::log(height) <= log_poisson_mass(k, mean);
}

// Transformed rejection with squeeze, PTRS (Hoermann, 1993).
template <class Source> i64 poisson_by_rejection(Source& source, double mean) {
    double b = 0.931 + 2.53 * math::sqrt(mean), a = -0.059 + 0.02483 * b;
    double hat_area = 1.1239 + 1.1328 / (b - 3.4), squeeze = 0.9277 - 3.6224 / (b - 2);
    // A larger count has too few bits left for a fraction, so it is counted from the mean.
    double base = mean > 1e15 ? math::floor(mean) : 0, centre = mean - base;
    for (;;) {
        double u = uniform(source) - 0.5;
        double v = uniform(source);
        double margin = 0.5 - math::fabs(u);
        double offset = math::floor((2 * a / margin + b) * u + centre + 0.43), k = base + offset;
        if (margin >= 0.07 && v <= squeeze) return i64(base) + i64(offset);
        if (k < 0 || (margin < 0.013 && v > margin)) continue;
        if (poisson_accepts(v * hat_area / (a / (margin * margin) + b), k, mean))
            return i64(base) + i64(offset);
    }
}

// For p <= 1/2 and a mean below 10.
template <class Source> i64 binomial_by_inversion(Source& source, double n, double p) {
    double last = lesser(n, 100.0); // only rounding can leave a remainder for longer
    for (double first = math::exp(n * math::log1p(-p)), odds = p / (1 - p);;) {
        double left = uniform(source), term = first, count = 0;
        for (; left > term && count <= last; ++count) {
            left = (left - term) * (count + 1); // scaled by count!, as for Poisson
            term *= (n - count) * odds;
        }
        if (count <= last) return int(count);
    }
}

// Whether the mass at mode + offset is at least `height` times that at the mode.
SETTLED_COLD bool binomial_accepts(double height, double n, double p, double mode, double offset) {
    double odds = p / (1 - p);
    if (math::fabs(offset) < 16) {
        double rising = 1, falling = 1, low = mode + lesser(offset, 0.0);
        for (int i = 1; i <= math::fabs(offset); ++i) {
            rising *= (n + 1 - low - i) * odds;
            falling *= low + i;
        }
        return offset > 0 ? height * falling <= rising : height * rising <= falling;
    }
    // Stirling's formula for four factorials, whose large terms cancel before they are rounded.
    double hits = mode + 1, misses = n - mode + 1;
    double remainders = math::stirling_remainder(hits) - math::stirling_remainder(hits + offset) +
                        math::stirling_remainder(misses) -
                        math::stirling_remainder(misses - offset);
    return math::log(height) <= offset * math::log(odds * misses / hits) -
                                    (hits + offset - 0.5) * math::log1p(offset / hits) -
                                    (misses - offset - 0.5) * math::log1p(-offset / misses) +
                                    remainders;
}

// For p <= 1/2 and a mean from 10: transformed rejection with squeeze, BTRS (Hoermann, 1993).
template <class Source> i64 binomial_by_rejection(Source& source, double n, double p) {
    double deviation = math::sqrt(n * p * (1 - p));
    double b = 1.15 + 2.53 * deviation, a = -0.0873 + 0.0248 * b + 0.01 * p;
    double hat_area = (2.83 + 5.1 / b) * deviation, squeeze = 0.92 - 4.2 / b;
    // Counted from the mode, as a count near 1e15 has too few bits left for a fraction.
    double mode = math::floor((n + 1) * p), centre = math::fma(n, p, -mode) + 0.5;
    for (;;) {
        double u = uniform(source) - 0.5;
        double v = uniform(source);
        double margin = 0.5 - math::fabs(u);
        double offset = math::floor((2 * a / margin + b) * u + centre), k = mode + offset;
        if (k < 0 || k > n) continue;
        if (margin >= 0.07 && v <= squeeze) return i64(mode) + i64(offset);
        if (binomial_accepts(v * hat_area / (a / (margin * margin) + b), n, p, mode, offset))
            return i64(mode) + i64(offset);
    }
}

// The trials up to the first success, or zero if 63 bits cannot hold them.
template <class Source> i64 geometric(Source& source, double p) {
    double rate = -math::log1p(-p), failures = source.template exponential<double>() / rate;
    if (p >= 0x1p-32) return i64(failures) + 1;
    // One double cannot resolve so long a wait. Its low word is independent of its high one.
    constexpr double word = 0x1p32;
    double low = -math::log1p(uniform(source) * math::expm1(-rate * word)) / rate;
    if (!(failures < 0x1p63 - word)) return 0;
    return (i64(failures / word) << 32) + i64(lesser(low, word - 1)) + 1;
}

} // namespace settled::counts
