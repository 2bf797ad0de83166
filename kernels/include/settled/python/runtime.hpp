// What a translated model needs besides arithmetic.
#pragma once
#include "settled/math/basic.hpp"
#include "settled/model/sample.hpp"
#include "settled/platform/abi.hpp"
#include "settled/platform/printing.hpp"
#include "settled/python/floats.hpp"
#include "settled/python/tilt.hpp"
#include "settled/random/draws.hpp"
#if SETTLED_ARENA
#include "settled/python/arena.hpp"
#endif

#if SETTLED_GPU
#define SETTLED_CONSTANTS __device__ const
#define SETTLED_UNROLLED_BY_FOUR _Pragma("unroll 4")
#else
#define SETTLED_CONSTANTS constexpr
#define SETTLED_UNROLLED_BY_FOUR
#endif

namespace settled::py {

// `fault` numbers a message of the translator's, and `shown` goes into it.
template <class T> SETTLED_INLINE bool check(Element& s, bool holds, u32 fault, T shown) {
    if (__builtin_expect(!holds, false))
        s.effects.fail_cheaply(Cause::python, fault, double(shown));
    return holds;
}

// exp has the same test for its usual case, so that on a GPU the check costs nothing there.
template <bool Tame, class T> SETTLED_INLINE T checked_exp(Element& s, T x, u32 fault) {
    if constexpr (Tame) return exp<true>(x);
    if (SETTLED_GPU && same<T, float> && __builtin_expect(math::fabs(x) < 86, true)) return exp(x);
    T result = exp(x);
    check(s, stays_finite(x, result), fault, x);
    return result;
}

using settled::uniform_of;

// Of the words whose uniform is below the limit (or also equal to it), how many there are.
inline u64 words_below(float limit, bool inclusive) {
    u64 count = 0;
    SETTLED_ROLLED
    for (u64 more = 1ull << 32; more; more /= 2) {
        float u = uniform_of(u32(count + more - 1));
        if (count + more <= 1ull << 32 && (inclusive ? u <= limit : u < limit)) count += more;
    }
    return count;
}

// The last of those words, or with `below` false the first of the others.
SETTLED_INLINE u32 edge_word(float limit, bool inclusive, bool below) {
    return u32(words_below(limit, inclusive) - below);
}
SETTLED_INLINE bool has_edge_word(float limit, bool inclusive, bool below) {
    return !isnan(limit) && words_below(limit, inclusive) != (below ? 0 : 1ull << 32);
}

template <bool Foreseen> SETTLED_INLINE float next_normal(Element& s, const float& foreseen) {
    if constexpr (Foreseen) return s.bits32(), foreseen;
    else return s.normal<float>();
}

SETTLED_INLINE bool has_failed(const Element& s) { return s.effects.failed(); }

template <class Team> SETTLED_INLINE bool team_has_failed(const Team& team) {
    return block_any(has_failed(team) || team.saw_element_fault());
}

// Outside a team's loops, all its threads have read the old value and will read the new one.
template <class Write> SETTLED_INLINE void save_together(Write&& write) {
    block_sync();
    if (thread_rank() == 0) write();
    block_sync();
}

template <class T, class Value> SETTLED_INLINE void store_together(T& item, Value value) {
    save_together([&]() SETTLED_INLINE_LAMBDA { item = T(value); });
}

#if SETTLED_DEBUG
// Who has used one item of a team's array in the current loop.
struct Watch {
    u32 loop;
    int first;
    bool several, written;

    void visit(Element& s, u32 now, int element, bool writes, u32 fault) {
        if (loop != now) *this = {now, element, false, false};
        several |= element != first;
        written |= writes;
        check(s, !(several && written), fault, element);
    }
};
#define SETTLED_WATCHING(...) __VA_ARGS__
#else
#define SETTLED_WATCHING(...)
#endif

// `element` is that of a team's loop, or -1.
template <class T>
SETTLED_INLINE void note([[maybe_unused]] int element, [[maybe_unused]] T drawn) {
#if SETTLED_DEBUG
    if (printing && settled_hear_draw)
        settled_hear_draw(element, is_float<T>, cast<i64>(drawn), double(drawn));
#endif
}

// An array that is returned lies in its output from the start, if they have one type.
template <class T, class Item> SETTLED_INLINE T* place_of(Item* output, T* own) {
    if constexpr (same<T, Item>) return output;
    else return own;
}

// One value for each of a CPU's lanes. Vectors want none narrower than a word.
template <class T, int Count> struct Lanes {
    typename Pick<(sizeof(T) < 4), int, T>::type values[Count];

    SETTLED_INLINE T get(int lane) const { return T(values[lane]); }
    SETTLED_INLINE void set(int lane, T value) { values[lane] = value; }
};

} // namespace settled::py

namespace vocabulary {
namespace py = settled::py;
}
