// Draws that visit their laws' far tails often, and the weight that makes up for it. A probe for
// rare branches takes them in place of some of a model's own.
#pragma once
#include "../sample.hpp"

namespace settled::py {

struct Tilt {
    static constexpr double most = 1.0 / 16; // a tail's chance
    static constexpr double largest_mean_count = 16;

    u64 sites;    // a bit for each of the model's draws that is tilted
    double least; // the chance of the farthest tail
    double weight = 1, drawn = 0;

    // A place in a law, by the chance that lies beyond it.
    struct Place {
        double tail;
        bool upper;

        SETTLED_INLINE double below() const { return upper ? 1 - tail : tail; }
        SETTLED_INLINE double exponential() const {
            return upper ? -math::log(tail) : -math::log1p(-tail);
        }
    };

    SETTLED_INLINE bool has(int site) const { return sites >> site % 64 & 1; }

    // Later draws are tilted less often, so that a long loop keeps a usable weight.
    Place place(Element& s) {
        drawn += 1;
        const double share = 0.5 / (drawn * math::sqrt(math::sqrt(drawn)));
        const double span = math::log(most / least), position = s.uniform<double>();
        const bool tilted = s.uniform<double>() < share;
        const double tail = tilted ? most * math::exp(-span * position) : position / 2;
        const bool within = tilted || (least <= tail && tail <= most);
        weight /= 1 - share + (within ? share / (2 * span * tail) : 0);
        return {tail, bool(s.bits32() >> 31)};
    }

    template <class T> T uniform(Element& s) {
        const T u = T(place(s).below());
        if constexpr (same<T, float>) return greater(uniform_of(0), lesser(u, uniform_of(none32)));
        return u;
    }

    template <class T> T normal(Element& s) {
        const Place at = place(s);
        return T(at.upper ? -math::ndtri(at.tail) : math::ndtri(at.tail));
    }

    template <class T> T exponential(Element& s) { return T(place(s).exponential()); }

    i64 below(Element& s, i64 n) {
        const Place at = place(s);
        const i64 from_end = i64(at.tail * double(n));
        return at.upper ? n - 1 - from_end : from_end;
    }

    i64 geometric(Element& s, double p) {
        return 1 + i64(lesser(place(s).exponential() / -math::log1p(-p), 0x1p62));
    }

    i64 poisson(Element& s, double mean) {
        return mean > largest_mean_count ? s.poisson(mean) : count(s, math::exp(-mean), mean, 0);
    }

    i64 binomial(Element& s, i64 n, double p) {
        const double rarer = lesser(p, 1 - p), odds = rarer / (1 - rarer);
        if (double(n) * rarer > largest_mean_count) return s.binomial(n, p);
        const double none = math::exp(double(n) * math::log1p(-rarer));
        const i64 found = lesser(count(s, none, double(n) * odds, odds), n);
        return p > 0.5 ? n - found : found;
    }

    // By inversion. The chance of k + 1 is that of k, times (first - k fall) / (k + 1).
    i64 count(Element& s, double chance, double first, double fall) {
        i64 k = 0;
        for (double left = place(s).below(); (left -= chance) > 0 && chance > 0x1p-70; ++k)
            chance *= (first - double(k) * fall) / double(k + 1);
        return k;
    }
};

} // namespace settled::py
