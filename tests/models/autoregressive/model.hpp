struct State {
    double x, memory, kick;
};

State start(const Params& p, Sample&) {
    double memory = (p.time - 1) / (p.time + 1);
    return {p.start, memory, sqrt(1 - memory * memory)};
}

void advance(const Params& p, State& state, Sample& s) {
    state.x = state.memory * state.x + state.kick * s.normal();
    s.out.x = p.noise > 0 ? state.x + p.noise * s.normal() : state.x;
}
