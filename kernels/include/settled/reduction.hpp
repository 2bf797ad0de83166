// A block's reduction over a fixed logical tree: the result does not depend on the block's size.
#pragma once
#include "abi.hpp"
#include "draws.hpp"

namespace settled {

constexpr u32 reduction_slots = 256;
constexpr u32 reduction_bytes = reduction_slots * 8;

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

// Combines term(0) to term(n - 1), or gives zero for none. Every thread gets the result.
template <class Combine, class Term>
SETTLED_INLINE auto reduce_in_block(const Block& block, int n, Combine combine, Term&& term) {
    using T = decltype(+term(0)); // a bool or a char is counted as an int
    static_assert(sizeof(T) <= 8, "a reduction's terms are numbers");
    T* slots = (T*)reduction_memory(block);
    u32 used = lesser(u32(greater(n, 0)), reduction_slots);
    block_sync();
    for (u32 slot = thread_rank(); slot < used; slot += block_threads()) {
        T value = term(int(slot));
        for (u32 i = slot + reduction_slots; i < u32(n); i += reduction_slots) {
            value = combine(value, T(term(int(i))));
        }
        slots[slot] = value;
    }
    block_sync();
    for (u32 half = reduction_slots / 2; half > 0; half /= 2) {
        if (half >= used) continue;
        for (u32 i = thread_rank(); i + half < used; i += block_threads()) {
            slots[i] = combine(slots[i], slots[i + half]);
        }
        used = half;
        block_sync();
    }
    return used ? slots[0] : T(0);
}

} // namespace settled
