// The logarithms of densities with large parameters. As sums of lgamma they would cancel; here the
// large terms do so before they are rounded (after Loader, 2000).
#pragma once
#include "settled/math/incomplete.hpp"

namespace settled::math {

// log(mean^k exp(-mean) / k!), for any real k > 0.
SETTLED_INLINE double log_poisson_mass(double k, double mean) {
    return out_of_line(
        [=]() -> double { return log(gamma_peak(k) / k) - deviance(k, mean, mean - k); });
}

// For 0 < x < 1.
SETTLED_INLINE double log_beta_density(double x, double a, double b) {
    return out_of_line([=]() -> double {
        BetaPoint point = BetaPoint::at(a, b, x, 1 - x);
        return log(point.peak()) - log(x) - log1p(-x) - point.depth();
    });
}

// log |B(a, b)|, where the greater of the two is at least 1.
SETTLED_INLINE double log_beta(double a, double b) {
    return out_of_line([=]() -> double {
        if (isnan(a + b)) return a + b;
        double small = lesser(a, b), large = greater(a, b), total = a + b;
        if (isinf(large)) return lgamma(small) - (small == 0 ? 0 : small * large);
        if (total < large / 2) return lgamma(a) + lgamma(b) - lgamma(total);
        double growth = (total - 0.5) * log1p(small / large) - small;
        double remainders = stirling_remainder(large) - stirling_remainder(total);
        return lgamma(small) - small * log(large) - growth + remainders;
    });
}

} // namespace settled::math
