// What one chunk's blocks are given.
#pragma once
#include "abi.hpp"

namespace settled {

struct Entry {
    Launch launch;
    model::Params params;
};

// As many as a GPU's constant memory holds beside the compiler's own tables.
constexpr u64 most_chunks = greater((56ull << 10) / sizeof(Entry), 1ull);

} // namespace settled
