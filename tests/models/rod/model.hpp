struct Workspace {
    float x[Params::cells];
    int64_t chain, steps;
};

void start(const Params& p, Workspace& w, Team& team) {
    team.for_each(p.cells, [&](int i, Element& e) { w.x[i] = 10 * e.normal(); });
    team.once([&] { w.chain = team.index; });
}

void advance(const Params& p, Workspace& w, Team& team) {
    team.for_each(p.cells, [&](int i, Element& e) {
        if (i == 7 && w.chain == 5 && w.steps == p.fails_at) e.fail("it was told to");
        w.x[i] = 0.6f * w.x[i] + 0.8f * e.normal();
    });
    team.once([&] { ++w.steps; });
    team.out.square = team.sum(p.cells, [&](int i) { return double(w.x[i]) * w.x[i]; }) / p.cells;
    team.out.ends[0] = w.x[0];
    team.out.ends[1] = w.x[p.cells - 1];
}
