// Array parameters.
#pragma once
#include "settled/platform/abandon.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

template <class T> struct Array {
    const T* items;
    i64 count;
    // For choice(): the running sums of the items at `summed`, if the host has made them.
    const T* summed = nullptr;
    const double* running_sums = nullptr;
    u64 number = 0; // among the array parameters, from one; zero if the model made this itself

    SETTLED_INLINE const T& operator[](i64 index) const {
        return items[checked(index, count, Stray::among_items)];
    }
    SETTLED_INLINE const T& operator()(i64 index) const { return (*this)[index]; }
    SETTLED_INLINE i64 shape(int axis) const {
        checked(axis, 1, Stray::among_axes);
        return count;
    }
    SETTLED_INLINE i64 size() const { return count; }
    SETTLED_INLINE const T* begin() const { return items; }
    SETTLED_INLINE const T* end() const { return items + count; }

  protected:
    SETTLED_INLINE i64 checked(i64 index, i64 length, int axis) const {
        if (declared::checks_indices() && __builtin_expect(u64(index) >= u64(length), false))
            abandon_launch({number, axis, index, length});
        return index;
    }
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
        return extents[this->checked(axis, Rank, Stray::among_axes)];
    }

  private:
    SETTLED_INLINE i64 descend(i64 flat, int axis, i64 index) const {
        return flat * extents[axis] + this->checked(index, extents[axis], axis);
    }
};

} // namespace settled
