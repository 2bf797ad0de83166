// form: sample. One call of the model is one sample.
#pragma once
#include "settled/forms/model.hpp"
#include "settled/forms/whole_samples.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

SETTLED_INLINE void draw_span(const Block& block, const Inputs& p, const Span& span) {
    draw_whole_samples(block, p, span);
}

} // namespace settled
