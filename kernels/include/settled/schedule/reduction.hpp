// A block's reduction over a fixed logical tree: the result does not depend on the block's size.
#pragma once
#include "settled/platform/abi.hpp"
#include "settled/random/normal_pieces.hpp"

namespace settled {

constexpr u32 reduction_slots = 256;
constexpr u32 reduction_bytes = reduction_slots * 8;

// The size of a team's or a task's block, as a constant, so that loops unroll and indices simplify.
// engine.hpp defines it, once the form is known.
SETTLED_INLINE u32 crew_threads();

// Calls visit(i) for the calling thread's share of 0 to n - 1, when `threads` threads share them.
template <class Visit>
SETTLED_INLINE void each_of_own(u32 rank, u32 threads, int n, Visit&& visit) {
    for (u32 first = 0; first < u32(greater(n, 0)); first += threads) {
        u32 i = first + rank;
        if (i >= u32(n)) return;
        assume(int(i) >= 0); // which makes a model's `/` and `%` cheap
        visit(int(i));
    }
}

SETTLED_INLINE u32 crew_rank() { return thread_rank() & (crew_threads() - 1); }

// Shared memory holds the normal table, then the reduction's slots, then the form's own data.
SETTLED_INLINE char* reduction_memory(const Block& block) {
    return block.shared + normal_table_bytes;
}
SETTLED_INLINE char* form_memory(const Block& block) {
    return reduction_memory(block) + reduction_bytes;
}

struct Add {
    template <class T> SETTLED_INLINE T operator()(T a, T b) const { return a + b; }
};
struct Least {
    template <class T> SETTLED_INLINE T operator()(T a, T b) const { return lesser(a, b); }
};
struct Greatest {
    template <class T> SETTLED_INLINE T operator()(T a, T b) const { return greater(a, b); }
};

// Slot i takes in slot i + half, for half = 128, 64 and so on. Every thread gets the result.
template <class T, class Combine> SETTLED_INLINE T fold_slots(T* slots, u32 used, Combine combine) {
#if SETTLED_GPU
    // Each warp does it all, which needs no further barrier.
    u32 lane = threadIdx.x % 32;
    T own[reduction_slots / 32];
    SETTLED_UNROLLED
    for (u32 k = 0; k < reduction_slots / 32; ++k)
        own[k] = lane + 32 * k < used ? slots[lane + 32 * k] : T(0);
    SETTLED_UNROLLED
    for (u32 half = reduction_slots / 64; half > 0; half /= 2) {
        for (u32 k = 0; k < half; ++k) {
            if (lane + 32 * (k + half) < used) own[k] = combine(own[k], own[k + half]);
        }
    }
    SETTLED_UNROLLED
    for (u32 half = 16; half > 0; half /= 2) {
        T other = __shfl_down_sync(whole_warp, own[0], half);
        if (lane + half < used) own[0] = combine(own[0], other);
    }
    return __shfl_sync(whole_warp, own[0], 0);
#else
    for (u32 half = reduction_slots / 2; half > 0; half /= 2) {
        for (u32 i = 0; i + half < used; ++i) slots[i] = combine(slots[i], slots[i + half]);
        used = lesser(used, half);
    }
    return used ? slots[0] : T(0);
#endif
}

// Combines term(0) to term(n - 1), or gives zero for none. Every thread gets the result.
template <class Combine, class Term>
SETTLED_INLINE auto reduce_in_block(const Block& block, int n, Combine combine, Term&& term) {
    using T = decltype(+term(0)); // a bool or a char is counted as an int
    static_assert(sizeof(T) <= 8, "a reduction's terms are numbers");
    T* slots = (T*)reduction_memory(block);
    // Integers give the same in any order, so each thread needs only one slot.
    const u32 stride = T(0.5) == 0 ? lesser(crew_threads(), +reduction_slots) : reduction_slots;
    const u32 used = lesser(u32(greater(n, 0)), stride);
    block_sync();
    each_of_own(crew_rank(), crew_threads(), used, [&](int slot) {
        T value = term(slot);
        each_of_own(slot, stride, n - int(stride), [&](int i) {
            assume(int(i + stride) >= 0);
            value = combine(value, T(term(int(i + stride))));
        });
        slots[slot] = value;
    });
    block_sync();
    return fold_slots(slots, used, combine);
}

} // namespace settled
