// What one chunk's blocks are given.
#pragma once
#include "settled/model/declared.hpp"
#include "settled/platform/abi.hpp"

namespace settled {

#if SETTLED_VARIANTS
struct Given {
    model::Params of[1 + declared::variant_count]; // the point's own come first
};
#else
using Given = model::Params;
#endif

struct Entry {
    Launch launch;
    Given params;
};

constexpr u64 most_chunks = greater(entries_bytes / sizeof(Entry), 1ull);

} // namespace settled
