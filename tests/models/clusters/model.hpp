constexpr int side = Params::side, tasks = side;

struct Workspace {
    int label[side][side]; // zero for an empty site
};

void set_up(const Params& p, Workspace& w, Grid& grid) {
    grid.for_each(side * side, [&](int i, Element& e) {
        w.label[i / side][i % side] = e.uniform() < p.occupied ? i + 1 : 0;
    });
}

bool starts_queued(const Params&, const Workspace&, int) { return true; }

void update(const Params& p, Workspace& w, Task& task) {
    int row = task.index;
    auto& next = task.scratch<int[min(side, 4096)]>();
    auto lowest_around = [&](int column) {
        int lowest = w.label[row][column];
        for (int k = 0; k < 4 && lowest; ++k) {
            int r = row + (k == 0) - (k == 1), c = column + (k == 2) - (k == 3);
            int other = r >= 0 && r < side && c >= 0 && c < side ? w.label[r][c] : 0;
            if (other) lowest = min(lowest, other);
        }
        next[column] = lowest;
        return lowest != w.label[row][column];
    };
    bool changed = false;
    while (task.any(side, lowest_around)) {
        task.for_each(side, [&](int column) { w.label[row][column] = next[column]; });
        changed = true;
    }
    if (changed && row > 0) task.push(row - 1);
    if (changed && row + 1 < side) task.push(row + 1);
    if (p.mischief != Mischief::none) task.push(p.mischief == Mischief::stray ? tasks : row);
}

void read_out(const Params&, const Workspace& w, Grid& grid) {
    grid.out.clusters =
        grid.sum(side * side, [&](int i) { return w.label[i / side][i % side] == i + 1; });
    grid.emit({grid.out.clusters});
}
