// One output component's sums: within a strand, across a tile, and for the whole chunk.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/sums/exact_sum.hpp"
#include "settled/sums/extremum.hpp"

namespace settled {

struct ComponentTotals {
    double shift; // sample 0's value, about which the powers are taken; zero for a bool
    u64 nonzero;
    Extremum negated_lowest, highest;
    ExactSum power[4];
};

// What the declaration says of a component.
struct ComponentSpec {
    int index;
    double lowest, highest; // a value outside is a fault

    SETTLED_INLINE ComponentSpec plus(int i) const { return {index + i, lowest, highest}; }
};

struct ComponentFacts {
    bool boolean;
    double range; // zero unless one is declared
};

SETTLED_INLINE void add_powers(double& first, double& second, double& third, double& fourth,
                               double x) {
    double square = x * x;
    first += x;
    second += square;
    third = math::fma(square, x, third);
    fourth = math::fma(square, square, fourth);
}

// In place of an extreme's position, when an earlier strand of the same thread has offered it.
constexpr u32 offered_before = none32 - 1;

SETTLED_INLINE u32 moved(u32 position, u32 by) {
    return position >= offered_before ? position : position + by;
}

// The sums of one or more strands. Positions count from the tile's first sample.
template <class T> struct Partial {
    double power[4];
    T lowest, highest;
    u32 lowest_at, highest_at, nonzero;

    // Commutative, so both sides of a butterfly get the same bits.
    SETTLED_INLINE void merge(const Partial& other) {
        for (int k = 0; k < 4; ++k) power[k] += other.power[k];
        nonzero += other.nonzero;
        if (other.lowest < lowest || (other.lowest == lowest && other.lowest_at < lowest_at)) {
            lowest = other.lowest;
            lowest_at = other.lowest_at;
        }
        if (other.highest > highest ||
            (other.highest == highest && other.highest_at < highest_at)) {
            highest = other.highest;
            highest_at = other.highest_at;
        }
    }

    SETTLED_INLINE void commit(ComponentTotals& own, ComponentTotals& totals,
                               u64 first_sample) const {
        for (int k = 0; k < 4; ++k) own.power[k].add(power[k]);
        if (nonzero) block_atomic_add(own.nonzero, u64(nonzero));
        if (lowest_at != offered_before)
            totals.negated_lowest.offer(-double(lowest), first_sample + lowest_at);
        if (highest_at != offered_before)
            totals.highest.offer(double(highest), first_sample + highest_at);
    }
};

template <> struct Partial<bool> {
    u32 nonzero, first_false, first_true;

    SETTLED_INLINE void merge(const Partial& other) {
        nonzero += other.nonzero;
        first_false = lesser(first_false, other.first_false);
        first_true = lesser(first_true, other.first_true);
    }

    SETTLED_INLINE void commit(ComponentTotals& own, ComponentTotals& totals,
                               u64 first_sample) const {
        if (nonzero) block_atomic_add(own.nonzero, u64(nonzero));
        bool any_false = first_false != none32, any_true = first_true != none32;
        u32 lowest_at = any_false ? first_false : first_true,
            highest_at = any_true ? first_true : first_false;
        if (lowest_at != offered_before)
            totals.negated_lowest.offer(any_false ? 0 : -1, first_sample + lowest_at);
        if (highest_at != offered_before)
            totals.highest.offer(any_true ? 1 : 0, first_sample + highest_at);
    }
};

// The running sums of `Lanes` strands, side by side so that a CPU can vectorise across them.
// Call fold() after each 32 samples of a strand, and after its last.
template <class Value, int Lanes> struct StrandSums {
    using T = typename Pick<same<Value, float>, float, double>::type;

    double shift;
    double power[4][Lanes];
    T lowest[Lanes], highest[Lanes];
    u32 lowest_at[Lanes], highest_at[Lanes], nonzero[Lanes];

    SETTLED_INLINE void centre_on(const ComponentTotals& totals) { shift = totals.shift; }
    SETTLED_INLINE double centred(Value value) const { return double(value) - shift; }

    SETTLED_INLINE void forget_extremes(int lane) {
        lowest[lane] = math::infinity<T>();
        highest[lane] = -math::infinity<T>();
    }

    SETTLED_INLINE void next_strand(int lane) {
        for (int k = 0; k < 4; ++k) power[k][lane] = 0;
        lowest_at[lane] = highest_at[lane] = offered_before;
        nonzero[lane] = 0;
    }

    SETTLED_INLINE void add(int lane, Value value, u32 position) {
        add_ordinary(lane, value);
        note_extreme(lane, value, position);
    }

    // False if the value is a new extreme or a NaN.
    SETTLED_INLINE bool add_ordinary(int lane, Value value) {
        add_powers(power[0][lane], power[1][lane], power[2][lane], power[3][lane], centred(value));
        nonzero[lane] = plus_bit(nonzero[lane], value != 0);
        return (T(value) >= lowest[lane]) & (T(value) <= highest[lane]);
    }

    SETTLED_INLINE void note_extreme(int lane, Value value, u32 position) {
        T x = T(value), low = lowest[lane], high = highest[lane];
        u32 low_at = lowest_at[lane], high_at = highest_at[lane];
        lowest_at[lane] = x < low ? position : low_at;
        highest_at[lane] = x > high ? position : high_at;
        lowest[lane] = x < low ? x : low;
        highest[lane] = x > high ? x : high;
    }

    SETTLED_INLINE void fold(int, u32, u32) {}
    SETTLED_INLINE double total(int lane, int k) const { return power[k][lane]; }

    SETTLED_INLINE Partial<T> partial(int lane, u32 offset) const {
        return {{power[0][lane], power[1][lane], power[2][lane], power[3][lane]},
                lowest[lane],
                highest[lane],
                moved(lowest_at[lane], offset),
                moved(highest_at[lane], offset),
                nonzero[lane]};
    }
};

// A bool is shifted into a word, so that a sample costs one instruction or two.
template <int Lanes> struct StrandSums<bool, Lanes> {
    u32 recent[Lanes], nonzero[Lanes], first_false[Lanes], first_true[Lanes];

    SETTLED_INLINE void centre_on(const ComponentTotals&) {}
    SETTLED_INLINE double centred(bool value) const { return value; }

    SETTLED_INLINE void forget_extremes(int lane) { first_false[lane] = first_true[lane] = none32; }

    SETTLED_INLINE void next_strand(int lane) {
        recent[lane] = nonzero[lane] = 0;
        if (first_false[lane] != none32) first_false[lane] = offered_before;
        if (first_true[lane] != none32) first_true[lane] = offered_before;
    }

    SETTLED_INLINE void add(int lane, bool value, u32) { add_ordinary(lane, value); }
    SETTLED_INLINE void note_extreme(int, bool, u32) {}

    SETTLED_INLINE bool add_ordinary(int lane, bool value) {
        recent[lane] = shift_in(recent[lane], value);
        return true;
    }

    // Takes in the `count` samples from position `first` on; there is at least one.
    SETTLED_INLINE void fold(int lane, u32 first, u32 count) {
        u32 trues = recent[lane] << (32 - count), falses = ~recent[lane] << (32 - count);
        nonzero[lane] += count_ones(trues);
        if (first_true[lane] == none32 && trues) first_true[lane] = first + leading_zeros(trues);
        if (first_false[lane] == none32 && falses)
            first_false[lane] = first + leading_zeros(falses);
    }

    SETTLED_INLINE double total(int lane, int) const { return nonzero[lane]; }

    SETTLED_INLINE Partial<bool> partial(int lane, u32 offset) const {
        return {nonzero[lane], moved(first_false[lane], offset), moved(first_true[lane], offset)};
    }
};

} // namespace settled
