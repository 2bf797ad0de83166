// A sample runs once for each variant, and last at the point's own parameters. All its runs begin
// the same stream, which no other sample has: one that draws more must not reach the next's draws.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/model/declared.hpp"
#include "settled/schedule/entry.hpp"

namespace settled {

#if SETTLED_VARIANTS

#if !SETTLED_TRANSLATED
// Calls work(variant, inputs) for each run, while that gives true.
template <int First = declared::variant_count, class Work>
SETTLED_INLINE void each_variant(const Given& p, Work&& work) {
    if constexpr (SETTLED_GPU) {
        // Inside a loop, even an unrolled one, NVRTC tests the model's loops after every step.
        if (!work(First, p.of[First])) return;
        if constexpr (First > 0) each_variant<First - 1>(p, work);
    } else {
        for (int variant = First; variant >= 0 && work(variant, p.of[variant]);) --variant;
    }
}
#endif

// `S` is a Sample or a Crew, and work(inputs) runs the model to its end.
template <class S, class Work>
SETTLED_INLINE void run_variants(const Inputs& p, S& s, Work&& work) {
    each_variant(p, [&](int variant, const auto& own) SETTLED_INLINE_LAMBDA {
        s.begin_variant(variant);
        work(own);
        if (s.effects.failed()) return false;
        declared::set_outputs_aside(variant, s.out);
        return true;
    });
}

#else

template <class S, class Work> SETTLED_INLINE void run_variants(const Inputs& p, S&, Work&& work) {
    work(p);
}

#endif

} // namespace settled
