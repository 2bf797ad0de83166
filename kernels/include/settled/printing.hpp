// A model's printf speaks only for the sample that is being replayed.
#pragma once
#include "platform.hpp"

namespace settled {

#if SETTLED_DEBUG
inline thread_local bool printing = false;
inline void allow_printing(bool allowed) { printing = allowed; }

template <class... Values> int printf(const char* format, Values... values) {
    if (!printing) return 0;
    int written = ::printf(format, values...);
    fflush(stdout);
    return written;
}
#else
SETTLED_INLINE void allow_printing(bool) {}
template <class... Values> SETTLED_INLINE int printf(const char*, Values...) { return 0; }
#endif

} // namespace settled
