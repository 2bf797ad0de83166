// A Brownian path's normals on a CPU, which works out many dimensions at once as vectors.
#pragma once
#include "normal_lanes.hpp"

namespace settled {

// Gives what `count` calls of normal<float>() would.
template <class Stream> struct NormalsInBlocks {
    static constexpr int size = 32;
    Stream& stream;
    int left, used = size;
    alignas(32) float normals[size];

    SETTLED_INLINE NormalsInBlocks(Stream& own, int count) : stream(own), left(count) {}

    SETTLED_INLINE float operator()() {
        if (used == size) refill();
        return normals[used++];
    }

  private:
    SETTLED_COLD void refill() {
        const int wanted = lesser(left, +size);
        u32 words[size] = {};
        if (stream.dimension + size <= sobol_dimensions) {
            const u64 first = stream.dimension;
            for (u64 k = 0; k < size; ++k) words[k] = stream.coordinate(first + k);
            stream.dimension += wanted;
        } else {
            for (int k = 0; k < wanted; ++k) words[k] = stream.next();
        }
        float positions[size];
        for (int k = 0; k < size; ++k) positions[k] = normal_position_of(words[k], stream.spare());
        normals_at(positions, normals);
        left -= wanted;
        used = 0;
    }
};

} // namespace settled
