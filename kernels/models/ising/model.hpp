constexpr int side = Params::size, sites = side * side;
static_assert(side % 2 == 0, "a periodic checkerboard needs an even size");

struct Workspace {
    bool down[sites]; // all false at first: the ordered state
};

int spin(const Workspace& w, int row, int column) {
    return w.down[(row + side) % side * side + (column + side) % side] ? -1 : 1;
}

// No two sites of one colour are neighbours, so they can all change at once.
void half_sweep(Workspace& w, Team& team, int colour, float accept4, float accept8) {
    // An element updates a few sites, because starting its random stream has a cost.
    constexpr int per_element = side % 16 == 0 ? 4 : 1, elements = sites / 2 / per_element;
    team.for_each(elements, [&](int element, Element& e) {
        for (int i = element; i < sites / 2; i += elements) {
            int row = i / (side / 2), column = 2 * (i % (side / 2)) + (row + colour) % 2;
            int field = spin(w, row - 1, column) + spin(w, row + 1, column) +
                        spin(w, row, column - 1) + spin(w, row, column + 1);
            int cost = 2 * spin(w, row, column) * field;
            // Always taking a free flip would trap a checkerboard sweep in striped states.
            float chance = cost < 0 ? 1 : cost == 0 ? 0.5f : cost == 4 ? accept4 : accept8;
            if (e.uniform() < chance) w.down[row * side + column] ^= true;
        }
    });
}

void sample(const Params& p, Workspace& w, Team& team) {
    float accept4 = exp(-4 / p.temperature), accept8 = exp(-8 / p.temperature);
    for (int sweep = -p.warm_up; sweep < p.sweeps; ++sweep) {
        for (int colour = 0; colour < 2; ++colour) half_sweep(w, team, colour, accept4, accept8);
        if (sweep < 0) continue;
        int bonds = team.sum(sites, [&](int i) {
            int row = i / side, column = i % side;
            return spin(w, row, column) * (spin(w, row + 1, column) + spin(w, row, column + 1));
        });
        double m = 1 - 2.0 / sites * team.sum(sites, [&](int i) { return w.down[i]; });
        team.out.energy -= double(bonds) / sites;
        team.out.magnetisation += fabs(m);
        team.out.m2 += m * m;
        team.out.m4 += m * m * m * m;
    }
    team.out.energy /= p.sweeps;
    team.out.magnetisation /= p.sweeps;
    team.out.m2 /= p.sweeps;
    team.out.m4 /= p.sweeps;
}
