// The greatest value seen so far, and the first sample that had it.
#pragma once
#include "settled/math/basic.hpp"

namespace settled {

struct Extremum {
    u64 rank; // ordered as the values are; zero while there is none
    u64 sample;
    u64 lock;

    static SETTLED_INLINE u64 rank_of(double value) {
        u64 bits = value == 0 ? 0 : math::bits_of(value);
        return bits >> 63 ? ~bits : bits | 1ull << 63;
    }

    static SETTLED_INLINE double value_of(u64 rank) {
        return math::from_bits<double>(rank >> 63 ? rank ^ 1ull << 63 : ~rank);
    }

    double value() const { return value_of(rank); }

    // The value if its sample lies before `first`, and otherwise minus infinity. Other threads may
    // be offering samples from there on.
    SETTLED_INLINE double value_before(u64 first) const {
        u64 held = load(rank);
        fence();
        return held && load(sample) < first ? value_of(held) : -math::infinity<double>();
    }

    // Safe from any number of threads. New records are rare, so nearly all calls only read.
    SETTLED_INLINE void offer(double value, u64 at) {
        if (u64 offered = rank_of(value); beaten_by(offered, at)) replace(offered, at);
    }

  private:
    // Out of line: a GPU lets a warp's other lanes run ahead of one that is in a waiting loop.
    SETTLED_COLD void replace(u64 offered, u64 at) {
        for (u32 attempt = 0; beaten_by(offered, at); ++attempt) {
            if (load(lock) == 0 && atomic_swap(lock, 1ull) == 0) {
                fence();
                if (beaten_by(offered, at)) {
                    // A reader that sees the new rank must not see the old sample.
                    store(sample, at);
                    fence();
                    store(rank, offered);
                }
                fence();
                store(lock, 0ull);
                return;
            }
            back_off(attempt);
        }
    }

    SETTLED_INLINE bool beaten_by(u64 offered, u64 at) const {
        u64 held = load(rank);
        return offered > held || (offered == held && at < load(sample));
    }
};

} // namespace settled
