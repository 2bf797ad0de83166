// A translated model that was also cut at its main loop, into start, step and finish. It has the
// sample form's strands and tiles, and so its bits, but each lane runs its strand at its own pace.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/forms/whole_samples.hpp"
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"
#if SETTLED_GPU
#include "settled/forms/refilled_lanes.hpp"
#else
#include "settled/forms/vector_lanes.hpp"
#endif

namespace settled {

SETTLED_INLINE void draw_span(const Block& block, const Inputs& p, const Span& span) {
    // Wide outputs are summed in rounds or batches, which all lanes end together.
    constexpr bool is_wide = declared::sums_in_rounds || declared::holds_batches;
    if constexpr (lanes_pay && !is_wide) draw_in_lanes(block, p, span);
    else draw_whole_samples(block, p, span);
}

} // namespace settled
