// Sorting in place, without recursion. Every backend makes the same comparisons and moves.
#pragma once
#include "settled/platform/primitives.hpp"

// A namespace without types, so that argument-dependent lookup never sets these against a model's.
namespace settled::sorting {

// NaNs go last, as in NumPy.
template <class T> SETTLED_INLINE bool ascending(const T& a, const T& b) {
    if constexpr (same<T, float> || same<T, double>) return !(a >= b) && a == a;
    else return a < b;
}

template <class T, class Less> SETTLED_INLINE void by_insertion(T* items, i64 count, Less& less) {
    for (int next = 1; next < count; ++next) {
        T item = items[next];
        int hole = next;
        for (; hole > 0 && less(item, items[hole - 1]); --hole) items[hole] = items[hole - 1];
        items[hole] = item;
    }
}

// Heapsort (Williams, 1964). One loop first builds the heap, and then takes it apart.
template <class T, class Less> void by_heap(T* items, i64 count, Less& less) {
    for (i64 root = count / 2; count > 1;) {
        T item = items[root > 0 ? root - 1 : count - 1];
        if (root > 0) --root;
        else items[--count] = items[0];
        i64 hole = root;
        for (i64 child; (child = 2 * hole + 1) < count; hole = child) {
            if (child + 1 < count) child += bool(less(items[child], items[child + 1]));
            if (!less(item, items[child])) break;
            items[hole] = items[child];
        }
        items[hole] = item;
    }
}

template <class T, class Less> SETTLED_INLINE void sort(T* first, T* last, Less less) {
    constexpr i64 most_by_insertion = 32;
    if (last - first <= most_by_insertion) sorting::by_insertion(first, last - first, less);
    else sorting::by_heap(first, last - first, less);
}
template <class T> SETTLED_INLINE void sort(T* first, T* last) {
    sorting::sort(first, last, [](const T& a, const T& b) { return sorting::ascending(a, b); });
}
template <class T, int N, class... Less>
SETTLED_INLINE auto sort(T (&items)[N], Less... less)
    -> decltype((void(less(*items, *items)), ...)) {
    sorting::sort(items + 0, items + N, less...);
}
template <class Items, class... Less>
SETTLED_INLINE auto sort(Items& items, Less... less) -> decltype(void(items.begin())) {
    sorting::sort(items.begin(), items.end(), less...);
}

} // namespace settled::sorting
