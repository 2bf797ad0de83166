struct State {
    double x;
    float recent[10];
    int64_t chain, steps;
};

State start(const Params& p, Sample& s) { return {p.start, {}, int64_t(s.index), 0}; }

void advance(const Params& p, State& state, Sample& s) {
    if (state.chain == 5 && state.steps == p.fails_at) return s.fail("it was told to");
    for (int i = 0; i < p.spin; ++i) s.bits32();
    state.x = p.memory * state.x + sqrt(1 - p.memory * p.memory) * s.normal();
    state.recent[state.steps++ % 10] = state.x;
    s.out.x = state.x;
    s.out.square = state.x * state.x;
    s.out.high = state.x > 1;
    for (int i = 0; i < 10; ++i) s.out.recent[i] = state.recent[i];
    s.tally.side.add(state.x > 0, 1.0);
}
