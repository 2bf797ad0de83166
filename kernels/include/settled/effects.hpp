// What a sample does besides setting its outputs: it fails, tallies and emits.
#pragma once
#include "abi.hpp"
#include "bins.hpp"
#include "math/basic.hpp"

namespace settled {

// Only a trace reads the details and the hash, so the compiler drops them from the sampling loop.
struct Effects {
    const Block& block;
    bool tallying;
    Cause cause = Cause::none;
    u32 subject = 0; // which output component or tally
    double value = 0;
    const char* text = "";
    u64 hash = 0;

    SETTLED_INLINE bool failed() const { return cause != Cause::none; }

    SETTLED_INLINE void fail(Cause why, u32 what = 0, double seen = 0, const char* words = "") {
        if (failed()) return;
        cause = why;
        subject = what;
        value = seen;
        text = words;
    }

    SETTLED_INLINE void witness(double seen) {
        u64 bits = math::isnan(seen) ? 0 : math::bits_of(seen);
        hash = (hash ^ bits ^ bits >> 32) * 0x9E3779B97F4A7C15ull + 1;
        hash ^= hash >> 29;
    }
};

// A tally as one sample sees it: add(index, ..., weight).
template <int Rank, int Number> struct Tally {
    Tally() = default;
    Tally(const Tally&) = delete;

    template <class... Arguments> SETTLED_INLINE void add(Arguments... arguments) {
        static_assert(sizeof...(arguments) == Rank + 1,
                      "add() takes one integer index for each axis of the tally, then a weight");
        add_from<0>(0, arguments...);
    }

  private:
    // A sample's tallies, a byte each, lie right after its Effects. A stored pointer would make
    // the sample refer to itself, and compilers would then keep all of it out of registers.
    SETTLED_INLINE Effects& owner() { return *(Effects*)((char*)this - Number - sizeof(Effects)); }
    SETTLED_INLINE const TallyShape& shape() { return owner().block.launch.tallies[Number]; }

    template <int Axis, class Index, class Next, class... Rest>
    SETTLED_INLINE void add_from(u64 bin, Index index, Next next, Rest... rest) {
        static_assert(Index(0.5) != 0.5, "a tally's index is an integer");
        u64 extent = shape().extent[Axis];
        if (u64(index) < extent) add_from<Axis + 1>(bin * extent + u64(index), next, rest...);
        else owner().fail(Cause::tally_index, Number * max_tally_rank + Axis, double(index));
    }

    template <int Axis> SETTLED_INLINE void add_from(u64 bin, double weight) {
        Effects& effects = owner();
        double scaled = weight * shape().per_resolution, units = math::rint(scaled);
        if (!(math::fabs(scaled) < 0x1p62))
            return effects.fail(Cause::tally_weight, Number, weight);
        effects.witness(double(bin));
        effects.witness(weight);
        if (!effects.tallying) return;
        if (math::fabs(units - scaled) > 1e-3 * math::fabs(scaled)) {
            atomic_add(effects.block.progress().coarse_weights, 1ull);
        }
        add_to_bin(effects.block, shape().first_bin + bin, i64(units));
    }
};

} // namespace settled
