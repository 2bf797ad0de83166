// One value for each lane, stored word by word so that a CPU can vectorise across the lanes.
#pragma once
#include "settled/model/declared.hpp"

// Without this the compiler fears that a table look-up reads what another lane wrote. Lanes that
// add to bins, or use the thread's arena, do share memory.
#if SETTLED_HAS_BINS || SETTLED_ARENA || defined(__clang__)
#define SETTLED_LANES_ARE_INDEPENDENT
#else
#define SETTLED_LANES_ARE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace settled {

template <class T, int Lanes> struct Sliced {
    static constexpr int words = (sizeof(T) + 3) / 4;
    u32 word[words][Lanes];

    SETTLED_INLINE T get(int lane) const {
        if constexpr (same<T, bool>) return word[0][lane] != 0;
        T value;
#pragma GCC unroll 64
        for (int i = 0; i < words; ++i)
            __builtin_memcpy((char*)&value + 4 * i, &word[i][lane], bytes_of(i));
        return value;
    }

    SETTLED_INLINE void set(int lane, const T& value) {
        if constexpr (same<T, bool>) {
            word[0][lane] = value;
        } else {
#pragma GCC unroll 64
            for (int i = 0; i < words; ++i) {
                u32 piece = 0;
                __builtin_memcpy(&piece, (const char*)&value + 4 * i, bytes_of(i));
                word[i][lane] = piece;
            }
        }
    }

  private:
    static constexpr int bytes_of(int i) { return lesser(int(sizeof(T)) - 4 * i, 4); }
};

} // namespace settled
