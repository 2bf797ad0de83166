#include "../wide/values.hpp"

struct State {
    int left;
};

State start(const Params&, Sample& s) { return {level(s.index, 1) % 23}; }

bool step(const Params& p, State& state, Sample& s) {
    if (state.left-- > 0) return true;
    write_outputs(p, s);
    return false;
}
