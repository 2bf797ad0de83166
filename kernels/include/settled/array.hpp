// Array parameters.
#pragma once
#include "platform.hpp"

namespace settled {

SETTLED_INLINE void check_axis([[maybe_unused]] int axis, [[maybe_unused]] int rank) {
#if SETTLED_DEBUG
    if (axis < 0 || axis >= rank) {
        fprintf(stderr, "an array parameter of rank %d has no axis %d\n", rank, axis);
        __builtin_abort();
    }
#endif
}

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
    SETTLED_INLINE const T& operator()(i64 index) const { return (*this)[index]; }
    SETTLED_INLINE i64 shape(int axis) const {
        check_axis(axis, 1);
        return count;
    }
    SETTLED_INLINE i64 size() const { return count; }
    SETTLED_INLINE const T* begin() const { return items; }
    SETTLED_INLINE const T* end() const { return items + count; }
};

// Of rank 2 and up. As an Array it is its items in row-major order.
template <class T, int Rank> struct ShapedArray : Array<T> {
    i64 extents[Rank];

    template <class... Indices> SETTLED_INLINE const T& operator()(Indices... indices) const {
        static_assert(sizeof...(Indices) == Rank, "give one index for each axis of the array");
        i64 flat = 0;
        int axis = 0;
        ((flat = descend(flat, axis++, indices)), ...);
        return this->items[flat];
    }
    SETTLED_INLINE i64 shape(int axis) const {
        check_axis(axis, Rank);
        return extents[axis];
    }

  private:
    SETTLED_INLINE i64 descend(i64 flat, int axis, i64 index) const {
#if SETTLED_DEBUG
        if (index < 0 || index >= extents[axis]) {
            fprintf(stderr, "index %lld is outside axis %d of an array parameter, of length %lld\n",
                    index, axis, extents[axis]);
            __builtin_abort();
        }
#endif
        return flat * extents[axis] + index;
    }
};

} // namespace settled
