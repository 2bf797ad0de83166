// A model's printf and its draws are heard only for the sample that is being replayed.
#pragma once
#include "settled/platform/primitives.hpp"

#if SETTLED_DEBUG
// The host sets these.
extern "C" {
__attribute__((visibility("default"))) void (*settled_hear_draw)(int, bool, long long, double);
__attribute__((visibility("default"))) void (*settled_hear_variant)(int);
}
#endif

namespace settled {

#if SETTLED_DEBUG
inline thread_local bool printing = false;
inline void allow_printing(bool allowed) { printing = allowed; }

inline void announce_variant(int variant) {
    if (printing && settled_hear_variant) settled_hear_variant(variant);
}

template <class... Values> int printf(const char* format, Values... values) {
    if (!printing) return 0;
    int written = ::printf(format, values...);
    fflush(stdout);
    return written;
}
#else
SETTLED_INLINE void allow_printing(bool) {}
SETTLED_INLINE void announce_variant(int) {}
template <class... Values> SETTLED_INLINE int printf(const char*, Values...) { return 0; }
#endif

} // namespace settled
