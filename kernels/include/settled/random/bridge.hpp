// A Brownian path by the bridge: its end first, and then ever finer midpoints. The first few draws
// decide most of its shape, and those are the most even dimensions of a Sobol point.
#pragma once
#include "settled/math/basic.hpp"

namespace settled {

// path[i] becomes W((i + 1) / n). `Levels` bounds the number of halvings.
template <bool Unrolled, int Levels, class T, class Normal>
SETTLED_INLINE void build_bridge(T* path, int n, Normal&& normal) {
    constexpr int rounds = Unrolled ? 1 << Levels : 1;
    path[n - 1] = normal();
    SETTLED_UNROLLED_BY(rounds)
    for (int level = Levels - 1; level >= 0; --level) {
        const i64 gap = 1ll << level;
        if (gap >= n) continue;
        const T deviation = math::sqrt(T(gap) / (2 * T(n)));
        T left = 0;
        i64 at = gap;
        SETTLED_UNROLLED_BY(rounds)
        for (; at + gap <= n; at += 2 * gap) {
            T right = path[at + gap - 1];
            path[at - 1] = math::fma(deviation, normal(), (left + right) / 2);
            left = right;
        }
        if (at >= n) continue;
        // The path's end is nearer than a whole gap.
        T share = T(gap) / T(n - at + gap), centre = math::fma(share, path[n - 1] - left, left);
        path[at - 1] = math::fma(math::sqrt(share * T(n - at) / T(n)), normal(), centre);
    }
}

} // namespace settled
