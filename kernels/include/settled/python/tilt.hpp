// Draws that visit their laws' far tails often, and the weight that makes up for it. A probe for
// rare branches takes them in place of some of a model's own.
//
// Half of the samples now and then send one draw far out. The others send many draws a moderate way
// out, as a branch may need several at once. A weight allows for all these ways of drawing (the
// balance heuristic of Veach and Guibas, 1995).
#pragma once
#include "settled/math/basic.hpp"
#include "settled/math/distributions.hpp"
#include "settled/math/exponential.hpp"
#include "settled/math/incomplete.hpp"
#include "settled/model/sample.hpp"
#include "settled/random/draws.hpp"

namespace settled::py {

struct Tilt {
    static constexpr int site_count = 64, levels = 5;
    static constexpr double nearest = 1.0 / 16; // the chance of a tail that counts as far
    static constexpr double largest_mean_count = 16;
    static constexpr double most_slow_draws = 32; // of one site

    // A place in a law, by the chance that lies beyond it.
    struct Place {
        double tail;
        bool upper;

        SETTLED_INLINE double below() const { return upper ? 1 - tail : tail; }
        SETTLED_INLINE double exponential() const {
            return upper ? -math::log(tail) : -math::log1p(-tail);
        }
        SETTLED_INLINE double signed_away(double lower) const { return upper ? -lower : lower; }
    };

    Element& s;
    u64 sites;                     // a bit for each of the model's draws that is tilted
    double farthest;               // the chance of the farthest tail
    int way = s.below(2 * levels); // a level of moderate tails; from `levels` on, far ones
    int site = 0, sites_met = 0;
    double draws[site_count] = {};
    Place previous[site_count] = {};
    // Each way's density of the draws so far, over their own.
    double far_density = 1, moderate_density[levels] = {1, 1, 1, 1, 1};

    SETTLED_INLINE bool takes(int number) { return sites >> (site = number % site_count) & 1; }

    double weight() const {
        double density = far_density / 2;
        for (double each : moderate_density) density += each / (2 * levels);
        return 1 / density;
    }

    static SETTLED_INLINE double reach(int level) { return 0.25 / double(1 << 2 * level); }

    // A site that has begun in a moderate tail mostly stays there.
    SETTLED_INLINE double moderate_share(int level) const {
        return draws[site] == 1 ? 0.6 : previous[site].tail < reach(level) ? 0.85 : 0;
    }

    SETTLED_COLD Place place() {
        const bool first = (draws[site] += 1) == 1;
        sites_met += first;
        // Later draws go far less often, so that a long loop keeps a usable weight.
        const double late = greater(draws[site] - 2, 1.0);
        const double far_share = 0.5 / (late * math::sqrt(math::sqrt(late) * double(sites_met)));
        const double span = math::log(nearest / farthest), position = s.uniform<double>();
        Place at{position / 2, bool(s.bits32() >> 31)};
        if (s.uniform<double>() < (way < levels ? moderate_share(way) : far_share)) {
            at.tail = way < levels ? reach(way) * position : nearest * math::exp(-span * position);
            if (way < levels && !first) at.upper = previous[site].upper;
        }
        const bool is_far = farthest <= at.tail && at.tail <= nearest;
        far_density *= 1 - far_share + (is_far ? far_share / (2 * span * at.tail) : 0);
        const double side = first ? 0.5 : at.upper == previous[site].upper;
        for (int level = 0; level < levels; ++level) {
            const double share = moderate_share(level), within = at.tail < reach(level);
            moderate_density[level] *= 1 - share + share * side * within / reach(level);
        }
        return previous[site] = at;
    }

    template <class T> T uniform() {
        const T u = T(place().below());
        if constexpr (same<T, float>) return greater(uniform_of(0), lesser(u, uniform_of(none32)));
        return u;
    }

    template <class T> T normal() {
        const Place at = place();
        return T(at.signed_away(math::ndtri(at.tail)));
    }

    template <class T> T exponential() { return T(place().exponential()); }

    template <class T> T weibull(T a) {
        return a ? T(math::exp(math::log(place().exponential()) / a)) : 0;
    }

    template <class T> T standard_t(T df) {
        if (draws[site] >= most_slow_draws) return s.standard_t(df);
        const Place at = place();
        return T(at.signed_away(math::stdtrit(double(df), at.tail)));
    }

    template <class T> T gamma(T shape) {
        if (draws[site] >= most_slow_draws) return s.gamma(shape);
        return T(inverse(1e38f, [&](double x) { return math::gamma_tails(shape, x); }));
    }

    template <class T> T chisquare(T df) { return 2 * gamma(df / 2); }

    template <class T> T beta(T a, T b) {
        if (draws[site] >= most_slow_draws) return s.beta(a, b);
        return T(inverse(1, [&](double x) { return math::beta_tails(a, b, x); }));
    }

    i64 below(i64 n) {
        const Place at = place();
        const i64 from_end = i64(at.tail * double(n));
        return at.upper ? n - 1 - from_end : from_end;
    }

    i64 geometric(double p) {
        return 1 + i64(lesser(place().exponential() / -math::log1p(-p), 0x1p62));
    }

    i64 poisson(double mean) {
        if (mean > largest_mean_count) return large_count(mean, mean, 1);
        return small_count(math::exp(-mean), mean, 0);
    }

    i64 binomial(i64 n, double p) {
        const double rarer = lesser(p, 1 - p), mean = double(n) * rarer, other = 1 - rarer;
        const double none = math::exp(double(n) * math::log1p(-rarer));
        const i64 count = mean > largest_mean_count
                              ? large_count(mean, mean * other, other - rarer)
                              : small_count(none, mean / other, rarer / other);
        return p > 0.5 ? n - lesser(count, n) : lesser(count, n);
    }

    // Of a law on (0, most), by bisection among the floats.
    template <class Tails> double inverse(float most, Tails tails_at) {
        const Place at = place();
        u32 low = 0, high = math::bits_of(most);
        SETTLED_ROLLED
        while (high - low > 1) {
            const u32 middle = (low + high) / 2;
            const math::Tails tails = tails_at(math::from_bits<float>(middle));
            const bool is_below = at.upper ? tails.upper > at.tail : tails.lower < at.tail;
            (is_below ? low : high) = middle;
        }
        return math::from_bits<float>(greater(low, 1u));
    }

    // By inversion. The chance of k + 1 is that of k, times (first - k fall) / (k + 1).
    i64 small_count(double chance, double first, double fall) {
        i64 k = 0;
        for (double left = place().below(); (left -= chance) > 0 && chance > 0x1p-70; ++k)
            chance *= (first - double(k) * fall) / double(k + 1);
        return k;
    }

    // Roughly, by Cornish and Fisher. `skew` is the third central moment over the variance.
    i64 large_count(double mean, double variance, double skew) {
        const double z = normal<double>();
        const double count = mean + z * math::sqrt(variance) + skew * (z * z - 1) / 6;
        return i64(greater(0.0, lesser(count + 0.5, 0x1p62)));
    }
};

} // namespace settled::py
