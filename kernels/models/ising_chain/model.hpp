constexpr int side = Params::size, sites = side * side, half_side = side / 2;
static_assert(side % 2 == 0, "a periodic checkerboard needs an even size");

// The sites of each colour lie together. All their neighbours have the other colour.
struct Workspace {
    int8_t spin[2][side][half_side];
};

int field(const Workspace& w, int colour, int row, int column) {
    const auto& other = w.spin[1 - colour];
    int beside = (row + colour) % 2 ? column + 1 : column + half_side - 1;
    return other[(row + 1) % side][column] + other[(row + side - 1) % side][column] +
           other[row][column] + other[row][beside % half_side];
}

// Half of the chains start ordered and half at random, so that a slow approach shows.
void start(const Params&, Workspace& w, Team& team) {
    bool ordered = team.index % 2;
    team.for_each(sites, [&](int i, Element& e) {
        bool up = ordered || e.bernoulli(0.5f);
        w.spin[i / (sites / 2)][i / half_side % side][i % half_side] = up ? 1 : -1;
    });
}

// One sweep.
void advance(const Params& p, Workspace& w, Team& team) {
    // An element updates a few sites, because starting its random stream has a cost.
    constexpr int run = half_side % 4 == 0 ? 4 : 1;
    float rise4 = exp(float(-4 / p.temperature)), rise8 = rise4 * rise4;
    for (int colour = 0; colour < 2; ++colour) {
        team.for_each(sites / 2 / run, [&](int element, Element& e) {
            int row = element * run / half_side, first = element * run % half_side;
            for (int column = first; column < first + run; ++column) {
                int8_t& spin = w.spin[colour][row][column];
                int agreement = spin * field(w, colour, row, column);
                // Always taking a free flip would trap a checkerboard sweep in striped states.
                float uphill = agreement == 2 ? rise4 : rise8, level = agreement == 0 ? 0.5f : 1;
                bool flips = e.uniform() < (agreement > 0 ? uphill : level);
                spin *= 1 - 2 * flips;
            }
        });
    }
    // Every bond has one end of each colour.
    int bonds = team.sum(sites / 2, [&](int i) {
        return w.spin[0][i / half_side][i % half_side] * field(w, 0, i / half_side, i % half_side);
    });
    int total = team.sum(sites / 2, [&](int i) {
        return w.spin[0][i / half_side][i % half_side] + w.spin[1][i / half_side][i % half_side];
    });
    double m = double(total) / sites;
    team.out.energy = -double(bonds) / sites;
    team.out.magnetisation = fabs(m);
    team.out.m2 = m * m;
    team.out.m4 = m * m * (m * m);
}
