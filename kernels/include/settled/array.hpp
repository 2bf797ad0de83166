// An array parameter.
#pragma once
#include "platform.hpp"

namespace settled {

template <class T> struct Array {
    const T* items;
    i64 count;
    // For choice(): the running sums of the items at `summed`, if the host has made them.
    const T* summed = nullptr;
    const double* running_sums = nullptr;

    SETTLED_INLINE const T& operator[](i64 index) const {
#if SETTLED_DEBUG
        if (index < 0 || index >= count) {
            fprintf(stderr, "index %lld is outside an array parameter of %lld items\n", index,
                    count);
            __builtin_abort();
        }
#endif
        return items[index];
    }
    SETTLED_INLINE i64 size() const { return count; }
    SETTLED_INLINE const T* begin() const { return items; }
    SETTLED_INLINE const T* end() const { return items + count; }
};

} // namespace settled
