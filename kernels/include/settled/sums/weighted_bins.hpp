// The exact sums of a histogram's weights and of their squares. Importance weights span too many
// decades for fixed point.
#pragma once
#include "settled/platform/abi.hpp"
#include "settled/platform/barrier.hpp"
#include "settled/sums/bins.hpp"
#include "settled/sums/exact_sum.hpp"

namespace settled {

// The digits of an exact sum that a block stages. They hold weights from 2^-126 to 2^69.
struct Window {
    u32 first_word, first_digit, digits;
};
constexpr Window weights_window{0, 28, 9}, squares_window{9, 23, 16};
constexpr u32 window_words = weights_window.digits + squares_window.digits;

SETTLED_INLINE u32* staged_windows(const Block& block) {
    return block.staged + 2 * u32(block.launch.staged_bins);
}

SETTLED_INLINE u32 staged_word_count(const Launch& launch) {
    return u32(2 * launch.staged_bins + window_words * launch.staged_weighted_bins);
}

SETTLED_INLINE void add_weighted_term(const Block& block, u32 bin, bool square, Term term) {
    const Window window = square ? Window(squares_window) : Window(weights_window);
    ExactSum& sum = block.launch.weighted_bins[2 * bin + square];
    u32 digit = term.position / 32 - window.first_digit, shift = term.position % 32;
    if (__builtin_expect(
            bin >= u32(block.launch.staged_weighted_bins) || digit >= window.digits - 2, false))
        return sum.add_often(term);
    u32* words = staged_windows(block) + bin * window_words + window.first_word;
    i64 rest = add_to_word(words[digit], u32(term.units) << shift) + (term.units >> (32 - shift));
    rest = add_to_word(words[++digit], rest);
    SETTLED_ROLLED
    while (rest && ++digit < window.digits) rest = add_to_word(words[digit], rest);
    if (rest) sum.add_to_digit(window.first_digit + window.digits, rest);
}

// The same for a positive term that lies in its window, and within this many words at any shift.
template <int Words>
SETTLED_INLINE void add_usual_term(const Block& block, u32 bin, bool square, Term term) {
    const Window window = square ? Window(squares_window) : Window(weights_window);
    const u32 digit = term.position / 32, shift = term.position % 32;
    u32* words = staged_windows(block) +
                 (bin * window_words + window.first_word + digit - window.first_digit);
    auto carry_from = [&](int word, u32 part) {
        return block_atomic_add(words[word], part) > ~part;
    };
    bool carry = carry_from(0, u32(term.units) << shift);
    u64 rest = (u64(term.units) >> (32 - shift)) + carry;
    carry = carry_from(1, u32(rest));
    if constexpr (Words == 3) carry = carry_from(2, u32(rest >> 32) + carry);
    if (__builtin_expect(carry, false))
        block.launch.weighted_bins[2 * bin + square].add_to_digit(digit + Words, 1);
}

template <class T> SETTLED_INLINE void add_weight(const Block& block, u32 bin, T given) {
    constexpr bool narrow = same<T, float>;
    using Real = typename Pick<narrow, float, double>::type;
    const Real weight = Real(given);
    auto square = [&](Term term) {
        return narrow ? term.squared() : term_of(double(weight) * double(weight));
    };
    if (weight >= Real(0x1p-126) && weight < Real(0x1p69) &&
        bin < u32(block.launch.staged_weighted_bins)) {
        Term term = normal_term_of(weight);
        add_usual_term<narrow ? 2 : 3>(block, bin, false, term);
        add_usual_term<3>(block, bin, true, square(term));
    } else if (weight != 0) {
        Term term = term_of(weight);
        add_weighted_term(block, bin, false, term);
        add_weighted_term(block, bin, true, square(term));
    }
}

// For the whole grid, at the end of a launch.
SETTLED_INLINE void finish_weighted_bins(const Block& block, u32 count) {
    ExactSum* sums = block.launch.weighted_bins;
    const u32 words = window_words * u32(block.launch.staged_weighted_bins);
    for (u32 i = thread_rank(); i < words; i += block_threads()) {
        bool square = i % window_words >= squares_window.first_word;
        const Window window = square ? Window(squares_window) : Window(weights_window);
        u32 digit = window.first_digit + i % window_words - window.first_word;
        sums[2 * (i / window_words) + square].add_to_digit(digit, staged_windows(block)[i]);
    }
    grid_sync(block);
    const u32 threads = block.count * block_threads();
    for (u32 i = block.index * block_threads() + thread_rank(); i < 2 * count; i += threads)
        sums[i].carry();
}

} // namespace settled
