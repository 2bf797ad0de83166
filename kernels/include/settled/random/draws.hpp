// The distributions that a model can draw from.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/math/coefficients.hpp"
#include "settled/math/distributions.hpp"
#include "settled/math/exponential.hpp"
#include "settled/math/trigonometric.hpp"
#include "settled/platform/array.hpp"
#include "settled/random/bridge.hpp"
#include "settled/random/counts.hpp"
#include "settled/random/gammas.hpp"
#include "settled/random/generator.hpp"
#include "settled/random/normal_pieces.hpp"
#include "settled/random/sobol.hpp"
#if !SETTLED_GPU
#include "settled/random/normal_runs.hpp"
#endif

#if !SETTLED_GPU
// Of the counts that a build for debugging has drawn. The pilot asks whether the model can hold it.
extern "C" {
__attribute__((visibility("default"))) settled::u64 settled_largest_count;
}
#endif

namespace settled {

SETTLED_INLINE float uniform_of(u32 word) {
    return math::fma(truncate_to_float(word), 0x1p-32f, 0x1p-33f);
}

// A draw computes in double if any of its arguments is one, and otherwise in float.
template <class... Number>
using DrawnAs = typename Pick<(same<Number, double> || ...), double, float>::type;

// `Owner` derives from this, and has a `fail(text)` for impossible arguments.
template <class Owner, class Generator = Sfc32> struct Draws {
    static constexpr bool on_points = same<Generator, SobolStream>;

    Generator generator;
    // Numerics 2 keeps the second of a pair of double normals, to the end of a sample or a step.
    double held_normal = 0;
    bool holds_normal = false;

    SETTLED_INLINE void drop_held_normal() { holds_normal = false; }

    SETTLED_INLINE u32 bits32() { return generator.next(); }

    SETTLED_INLINE u64 bits64() {
        u64 high = bits32();
        OffThePoint<Generator> low_word(generator);
        return high << 32 | bits32();
    }

    // Strictly inside (0, 1). Truncation keeps P(u < p) right for every float p, to 2^-32.
    template <class T = float> SETTLED_INLINE T uniform() {
        if constexpr (same<T, float>) {
            return uniform_of(bits32());
        } else {
            static_assert(same<T, double>, "draws are float or double");
            return math::from_bits<double>(0x3ffull << 52 | bits64() >> 12) - (1 - 0x1p-53);
        }
    }

    SETTLED_INLINE float normal_position() {
        return normal_position_of(bits32(), generator.spare());
    }

    template <class T = float> SETTLED_INLINE T normal() {
        if constexpr (same<T, float>) {
            float position = normal_position();
            return normal_at(position, normal_piece(math::bits_of(position)));
        } else if constexpr (on_points) {
            return math::ndtri_of_draw(uniform<T>());
        } else if constexpr (numerics == 1) {
            T radius = math::sqrt(2 * exponential<T>()); // Box and Muller
            return radius * math::cospi(uniform<T>());
        } else {
            if (!(holds_normal = !holds_normal)) return held_normal;
            T radius = math::sqrt(2 * exponential<T>());
            // Half a turn needs no reduction, and a bit that the angle leaves over picks the half.
            u64 bits = bits64();
            T angle = math::from_bits<T>(0x3ffull << 52 | bits >> 12) - 1.5 + 0x1p-53;
            T other = 0.5 - math::fabs(angle);
            held_normal =
                radius * (math::sinpi_series(other * other) * (bits & 1 ? -other : other));
            return radius * (math::sinpi_series(angle * angle) * angle);
        }
    }

    template <class T = float> SETTLED_INLINE T exponential() {
        if constexpr (same<T, float>) {
            float whole = truncate_to_float(bits32());
            float fraction = math::fma(spare_between_one_and_two(), 0x1p-32f, -0x1p-32f);
            float size = -math::log_normal(math::fma(whole, 0x1p-32f, fraction));
            return math::approximate<T> ? math::fabs(size) : size;
        } else {
            return -math::log_normal(uniform<T>());
        }
    }

    // An integer in [0, n), without bias (Lemire, 2019).
    template <class Integer> SETTLED_INLINE Integer below(Integer n) {
        static_assert(Integer(0.5) == 0, "below(n) takes an integer");
        if (!require(n > 0, "below(n) needs n > 0")) return 0;
        if (u64(n) <= none32) {
            u64 product = u64(bits32()) * u32(n);
            if (u32(product) < u32(n)) {
                while (u32(product) < -u32(n) % u32(n)) product = u64(bits32()) * u32(n);
            }
            return Integer(product >> 32);
        }
        u64 word = bits64();
        while (word * u64(n) < u64(n) && word * u64(n) < -u64(n) % u64(n)) word = bits64();
        return Integer(high_product(word, u64(n)));
    }

    // An integer in [0, most], which may be all that 64 bits hold.
    SETTLED_INLINE u64 up_to(u64 most) { return most + 1 ? below(most + 1) : bits64(); }

    // An integer in [low, high).
    template <class Low, class High> SETTLED_INLINE i64 integers(Low low, High high) {
        static_assert(Low(0.5) == 0 && High(0.5) == 0, "integers(low, high) takes integers");
        if (!require(i64(low) < i64(high), "integers(low, high) needs low < high")) return low;
        return i64(u64(low) + below(u64(high) - u64(low)));
    }

    template <class Number> SETTLED_INLINE bool bernoulli(Number chance) {
        using T = typename Pick<same<Number, float>, float, double>::type;
        T p = T(chance);
        if (!require(p >= 0 && p <= 1, "bernoulli(p) needs 0 <= p <= 1")) return false;
        if constexpr (numerics == 1) return bernoulli_by_more_words(p);
        // The spare bits break a tie, which resolves p to 2^-54 without a branch.
        T fraction = spare_between_one_and_two() - 1;
        if constexpr (same<T, float>) {
            return fraction < math::fma(p, 0x1p32f, -truncate_to_float(bits32()));
        } else {
            double scaled = p * 0x1p32, whole = math::floor(scaled);
            u64 threshold = u64(whole) + (fraction < scaled - whole);
            return (bits32() < u32(threshold)) | (threshold > none32);
        }
    }

    // Unit scale, in the precision of `shape`.
    template <class Number> auto gamma(Number shape) {
        using T = DrawnAs<Number>;
        if (!require(shape > 0 && math::isfinite(T(shape)), "gamma(shape) needs shape > 0"))
            return T(0);
        Rejoin rejoin;
        OffThePoint<Generator> by_rejection(generator);
        return gammas::by_rejection(*this, T(shape));
    }

    // The logarithm of a gamma draw, which for a small shape would itself underflow.
    template <class Number> auto log_gamma(Number shape) {
        using T = DrawnAs<Number>;
        if (!require(is_positive(T(shape)), "log_gamma(shape) needs shape > 0")) return T(0);
        auto parts = gammas::parts(*this, T(shape));
        return math::log(parts.bulk) - parts.decay / T(shape);
    }

    template <class A, class B> auto beta(A a, B b) {
        using T = DrawnAs<A, B>;
        if (!require(is_positive(T(a)) && is_positive(T(b)), "beta(a, b) needs a > 0 and b > 0"))
            return T(0);
        return gammas::beta(*this, T(a), T(b));
    }

    template <class Number> auto chisquare(Number df) {
        using T = DrawnAs<Number>;
        if (!require(is_positive(T(df) / 2), "chisquare(df) needs df > 0")) return T(0);
        return 2 * gamma(T(df) / 2);
    }

    template <class Number> auto standard_t(Number df) {
        using T = DrawnAs<Number>;
        T shape = T(df) / 2;
        if (!require(is_positive(shape), "standard_t(df) needs a finite df > 0")) return T(0);
        auto parts = gammas::parts(*this, shape);
        T t = normal<T>() * math::sqrt(shape / parts.bulk);
        return shape < 1 ? t * math::exp(parts.decay / T(df)) : t;
    }

    template <class Mean, class Sigma> SETTLED_INLINE auto lognormal(Mean mean, Sigma sigma) {
        using T = DrawnAs<Mean, Sigma>;
        bool valid = math::isfinite(T(mean)) && sigma >= 0 && math::isfinite(T(sigma));
        if (!require(valid, "lognormal(mean, sigma) needs a finite mean and sigma >= 0"))
            return T(0);
        return math::exp(math::fma(T(sigma), normal<T>(), T(mean)));
    }

    // Unit scale. As in NumPy, a shape of zero gives zero.
    template <class Number> SETTLED_INLINE auto weibull(Number a) {
        using T = DrawnAs<Number>;
        if (!require(a >= 0, "weibull(a) needs a >= 0") || a == 0) return T(0);
        return math::exp(math::log(exponential<T>()) / T(a));
    }

    i64 poisson(double mean) {
        bool valid = mean >= 0 && mean <= 9.223372e18; // 12 deviations below 2^63
        if (!require(valid, "poisson(mean) needs 0 <= mean <= 9.223372e18")) return 0;
        Rejoin rejoin;
        if (mean >= (numerics == 1 ? 10 : 20)) {
            OffThePoint<Generator> by_rejection(generator);
            return noted(counts::poisson_by_rejection(*this, mean));
        }
        if constexpr (numerics >= 2) return counts::poisson_by_inversion(*this, mean);
        return counts::poisson_by_division(*this, mean);
    }

    i64 binomial(i64 n, double p) {
        bool valid = n >= 0 && p >= 0 && p <= 1;
        if (!require(valid, "binomial(n, p) needs n >= 0 and 0 <= p <= 1")) return 0;
        Rejoin rejoin;
        double rarer = lesser(p, 1 - p);
        i64 count = n * rarer < 10 ? counts::binomial_by_inversion(*this, n, rarer)
                                   : binomial_by_rejection(n, rarer);
        return noted(p > 0.5 ? n - count : count);
    }

    // The trials up to and including the first success.
    i64 geometric(double p) {
        if (!require(p > 0 && p <= 1, "geometric(p) needs 0 < p <= 1")) return 1;
        i64 trials = noted(counts::geometric(*this, p));
        return require(trials > 0, "geometric(p) drew more trials than an int64 holds") ? trials
                                                                                        : 1;
    }

    // An index below n, with a chance proportional to its weight.
    template <class Weights> int choice(const Weights& weights, int n) {
        return choice_by_scan(weights, n);
    }
    // The same index, by bisection.
    template <class T> int choice(const Array<T>& weights, int n) {
        const double* sums = weights.running_sums;
        if (!sums || weights.summed != weights.items || n < 1 || n > weights.count ||
            !(sums[n - 1] > 0x1p-900))
            return choice_by_scan(weights, n);
        double position = uniform<double>() * sums[n - 1];
        int first = 0;
        for (int half; (half = n / 2); n -= half)
            first += sums[first + half - 1] <= position ? half : 0;
        return first;
    }
    template <class T, int N> int choice(const T (&weights)[N]) { return choice(weights, N); }
    template <class Weights> int choice(const Weights& weights) {
        return choice(weights, int(weights.size()));
    }

    // Every order is equally likely (Fisher and Yates; Durstenfeld, 1964).
    template <class T> void shuffle(T* items, i64 n) {
        require(n >= 0, "shuffle(items, n) needs n >= 0");
        for (; n > 1; --n) {
            i64 chosen = below(n);
            T item = items[chosen];
            items[chosen] = items[n - 1];
            items[n - 1] = item;
        }
    }
    template <class T, int N> void shuffle(T (&items)[N]) { shuffle(items, N); }
    template <class Items> void shuffle(Items& items) { shuffle(items.begin(), items.size()); }

    // Fills the items with 0 to n - 1, in a random order.
    template <class T> void permutation(T* items, i64 n) {
        if (!require(n >= 0, "permutation(items, n) needs n >= 0")) return;
        for (i64 i = 0; i < n; ++i) items[i] = T(i);
        shuffle(items, n);
    }
    template <class T, int N> void permutation(T (&items)[N]) { permutation(items, N); }
    template <class Items> void permutation(Items& items) {
        permutation(items.begin(), items.size());
    }

    // Fills the path with a standard Brownian motion at the times 1 / n, 2 / n, ..., 1.
    template <class T> SETTLED_INLINE void brownian(T* path, int n) { bridge<false, 31>(path, n); }
    template <class T, int N> SETTLED_INLINE void brownian(T (&path)[N]) { fixed_bridge<N>(path); }
    template <class Path> SETTLED_INLINE void brownian(Path& path) {
        fixed_bridge<sizeof path / sizeof path[0]>(path.begin());
    }

  private:
    // A short path can stay in a GPU's registers.
    template <int N, class T> SETTLED_INLINE void fixed_bridge(T* path) {
        constexpr bool is_short = sizeof(T) * N <= 256;
        bridge<is_short, is_short ? 6 : 31>(path, N);
    }

    template <bool Unrolled, int Levels, class T> SETTLED_INLINE void bridge(T* path, int n) {
        if (!require(n > 0, "brownian(path, n) needs n > 0")) return;
#if !SETTLED_GPU
        if (same<T, float> && n <= int(sobol_dimensions)) {
            alignas(32) float normals[sobol_dimensions];
            draw_normals(generator, normals, n);
            const float* next = normals;
            return build_bridge<Unrolled, Levels>(path, n, [&] { return T(*next++); });
        }
#endif
        build_bridge<Unrolled, Levels>(path, n,
                                       [&]() SETTLED_INLINE_LAMBDA { return normal<T>(); });
    }

    SETTLED_INLINE i64 binomial_by_rejection(i64 n, double p) {
        OffThePoint<Generator> by_rejection(generator);
        return counts::binomial_by_rejection(*this, n, p);
    }

    static SETTLED_INLINE i64 noted(i64 count) {
#if SETTLED_DEBUG
        atomic_max(settled_largest_count, u64(greater(count, 0ll)));
#endif
        return count;
    }

    template <class T> static SETTLED_INLINE bool is_positive(T x) {
        return x > 0 && math::isfinite(x);
    }

    SETTLED_INLINE bool require(bool holds, const char* text) {
        if (!holds) static_cast<Owner*>(this)->fail(text);
        return holds;
    }

    SETTLED_INLINE float spare_between_one_and_two() const {
        return math::from_bits<float>(generator.spare());
    }

    template <class Weights> int choice_by_scan(const Weights& weights, int n) {
        double total = 0;
        bool valid = true;
        for (int i = 0; i < n; ++i) {
            total += weights[i];
            valid &= weights[i] >= 0;
        }
        valid &= total > 0 && math::isfinite(total);
        if (!require(valid, "choice(weights) needs weights >= 0 with a finite, positive sum"))
            return 0;
        double position = uniform<double>() * total, passed = 0;
        int chosen = 0;
        for (int i = 0; i < n && passed <= position; ++i) {
            if (weights[i] > 0) chosen = i;
            passed += weights[i];
        }
        return chosen;
    }

    // Right for every p, however small: further words are drawn only to break a tie.
    SETTLED_INLINE bool bernoulli_by_more_words(double p) {
        double scaled = p * 0x1p32;
        u32 threshold = u32(lesser(scaled, 0x1p32 - 1)), word = bits32();
        while (word == threshold) {
            scaled = (scaled - threshold) * 0x1p32;
            if (scaled == 0 || p == 1) return p == 1;
            threshold = u32(scaled);
            word = bits32();
        }
        return word < threshold;
    }
};

} // namespace settled
