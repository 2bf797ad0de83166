struct State {
    uint64_t n, peak;
};

State start(const Params&, Sample& s) { return {s.index, s.index}; }

bool step(const Params&, State& state, Sample& s) {
    if (state.n == 1) {
        if (s.out.steps > 200) s.emit({state.peak});
        return false;
    }
    s.tally.parity.add(state.n % 2, 1);
    state.n = state.n % 2 ? 3 * state.n + 1 : state.n / 2;
    state.peak = max(state.peak, state.n);
    ++s.out.steps;
    return true;
}
