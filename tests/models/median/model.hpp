struct Workspace {
    float value[Params::n];
    // Apart, or the GPU's widened reads of the last values look like a race to compute-sanitizer.
    alignas(16) float sorted[Params::n];
    int visits;
    char padding[Params::padding];
};

void sample(const Params& p, Workspace& w, Team& team) {
    team.once([&] { ++w.visits; });
    team.for_each(p.n, [&](int i, Element& e) {
        w.value[i] = e.uniform();
        e.tally.halves.add(w.value[i] < 0.5f, 1);
        if (team.index >= 7 && p.bad_element >= 0 && i >= p.bad_element)
            e.fail(i == p.bad_element ? "first" : "later");
    });
    team.for_each(p.n, [&](int i) {
        int rank = 0;
        for (int j = 0; j < p.n; ++j)
            rank += w.value[j] < w.value[i] || (w.value[j] == w.value[i] && j < i);
        w.sorted[rank] = w.value[i];
    });
    auto value = [&](int i) { return w.value[i]; };
    team.out.median = w.sorted[p.n / 2];
    team.out.total = team.sum(p.n, value);
    team.out.width = team.max(p.n, value);
    team.out.width -= team.min(p.n, value);
    team.out.leftover = w.visits - 1;
    if (team.uniform() < 0.25f) team.emit({team.out.median});
}
