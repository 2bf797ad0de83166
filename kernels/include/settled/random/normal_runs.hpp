// Many float normals in a row on a CPU, which works them out as vectors.
#pragma once
#include "settled/random/generator.hpp"
#include "settled/random/normal_lanes.hpp"
#include "settled/random/normal_pieces.hpp"
#include "settled/random/sobol.hpp"

namespace settled {

constexpr int normals_in_a_run = 32;
using RunOfWords = u32[normals_in_a_run];

SETTLED_INLINE void draw_words(Sfc32& stream, RunOfWords& words, int count) {
    for (int k = 0; k < normals_in_a_run; ++k) words[k] = k < count ? stream.next() : 0;
}

SETTLED_INLINE void draw_words(SobolStream& stream, RunOfWords& words, int count) {
    const u64 first = stream.dimension;
    if (first + normals_in_a_run > sobol_dimensions) {
        for (int k = 0; k < normals_in_a_run; ++k) words[k] = k < count ? stream.next() : 0;
        return;
    }
    // The seeds lie far apart, which would keep one loop from being vectorised.
#pragma GCC unroll 32
    for (u64 k = 0; k < normals_in_a_run; ++k) words[k] = stream.seed(first + k);
    for (u64 k = 0; k < normals_in_a_run; ++k)
        words[k] = scrambled(stream.unscrambled(first + k), words[k]);
    stream.dimension += count;
}

// Gives what `count` calls of normal<float>() would, and writes whole runs.
template <class Stream>
SETTLED_INLINE void draw_normals(Stream& stream, float* normals, int count) {
    for (int first = 0; first < count; first += normals_in_a_run) {
        RunOfWords words;
        draw_words(stream, words, lesser(count - first, +normals_in_a_run));
        float positions[normals_in_a_run];
        for (int k = 0; k < normals_in_a_run; ++k)
            positions[k] = normal_position_of(words[k], stream.spare());
        normals_at(positions, *(float (*)[normals_in_a_run])(normals + first));
    }
}

} // namespace settled
