// Results that a compiler changes if it bends C++ or IEEE 754. The host has the right ones
// (known_answers.py), so that no compiler can fold a comparison away.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/math/exponential.hpp"
#include "settled/random/generator.hpp"

namespace settled {

template <class T> SETTLED_INLINE T unforeseen(T x) {
    volatile T hidden = x;
    return hidden;
}

SETTLED_COLD void round_pair(double* __restrict rounded, const double* given) {
    for (int i = 0; i < 2; ++i) rounded[i] = float(given[i]);
}

constexpr int known_answer_count = 13;

SETTLED_INLINE void work_out_known_answers(double* next) {
    double near_one = unforeseen(1 + 0x1p-30), infinite = unforeseen(math::infinity<double>());
    double undefined = infinite - infinite;
    *next++ = seed_stream(unforeseen(0ull), 0).a;
    *next++ = unforeseen(2.75f) + 0x1.8p23f - 0x1.8p23f;
    *next++ = undefined != undefined;
    *next++ = char(unforeseen(200));
    *next++ = near_one * near_one - unforeseen(1 + 0x1p-29);
    *next++ = unforeseen(5.0f) / 3;
    *next++ = unforeseen(0x1p-140f) * 0.5f;
    *next++ = double(math::bits_of(unforeseen(-0.0) + 0.0) >> 63);
    *next++ = unforeseen(1.0) * 0.1;
    *next++ = math::sqrt(unforeseen(2.0f));
    *next++ = math::exp(unforeseen(1.0f));
    *next++ = math::log(unforeseen(10.0f));
    double pair[2] = {near_one, unforeseen(0.1)}, rounded[2];
    round_pair(rounded, pair);
    *next++ = rounded[0] + rounded[1];
}

} // namespace settled
