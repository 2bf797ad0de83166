// How gamma and beta draws are made, once draws.hpp has checked the arguments.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/math/exponential.hpp"

namespace settled::gammas {

// Out of line, as it is seldom needed and slow to compile.
template <class T> SETTLED_COLD bool accepts(T u, T d, T step) {
    T series = step * math::fma(step, math::fma(step, T(1.0 / 3), T(-0.5)), T(1));
    return math::log1p(-u) < 3 * d * (math::log1p(step) - series);
}

// Marsaglia and Tsang (2000).
template <class Source, class T> SETTLED_INLINE T by_rejection(Source& source, T shape) {
    T boost = shape < 1 ? math::exp(-source.template exponential<T>() / shape) : 1;
    T d = (shape < 1 ? shape + 1 : shape) - T(1.0 / 3);
    T c = 1 / math::sqrt(9 * d);
    for (;;) {
        T x = source.template normal<T>(), step = c * x;
        if (step <= -1) continue;
        bool accepted;
        if constexpr (numerics == 1) {
            T cube_less_one = step * (3 + step * (3 + step));
            T log_acceptance = x * x / 2 + d * (3 * math::log1p(step) - cube_less_one);
            accepted = -source.template exponential<T>() < log_acceptance;
        } else {
            // The chance of rejection is at most 3 d step^4 / (4 min(1, 1 + step)).
            T u = source.template uniform<T>(), square = step * step;
            accepted =
                u * lesser(1 + step, T(1)) > T(0.75) * d * (square * square) || accepts(u, d, step);
        }
        if (accepted) return d * (1 + step) * (1 + step) * (1 + step) * boost;
    }
}

// A gamma draw is bulk * exp(-decay / shape). Neither part underflows.
template <class T> struct Parts {
    T bulk, decay;
};

template <class Source, class T> SETTLED_INLINE Parts<T> parts(Source& source, T shape) {
    T decay = shape < 1 ? source.template exponential<T>() : 0;
    return {source.gamma(shape < 1 ? shape + 1 : shape), decay};
}

template <class Source, class T> SETTLED_INLINE T beta(Source& source, T a, T b) {
    Parts<T> x = parts(source, a);
    Parts<T> y = parts(source, b);
    T least = lesser(a, b), odds = y.bulk / x.bulk;
    if (least >= 1) return 1 / (1 + odds);
    // Dividing last keeps two infinities from meeting.
    T decay = (x.decay * (least / a) - y.decay * (least / b)) / least;
    T log_odds = math::log(y.bulk) - math::log(x.bulk) + decay;
    T small = math::exp(-math::fabs(log_odds)), share = small / (1 + small);
    return log_odds > 0 ? share : 1 - share;
}

} // namespace settled::gammas
