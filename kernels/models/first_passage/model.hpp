constexpr int side = Params::size, tile = 32, tiles_across = (side + tile - 1) / tile;
constexpr int tasks = tiles_across * tiles_across;
constexpr int unreached = 1 << 30;

struct Workspace {
    int time[side * side];
    uint8_t weight[side * side];
};

void set_up(const Params& p, Workspace& w, Grid& grid) {
    grid.for_each(side * side, [&](int site, Element& e) {
        w.weight[site] = 1 + e.below(p.max_weight);
        w.time[site] = site == 0 ? 0 : unreached;
    });
}

bool starts_queued(const Params&, const Workspace&, int task) { return task == 0; }

// A tile with a border of its neighbours' times. The odd row length spreads columns over banks.
struct Patch {
    int time[tile + 2][tile + 3];
    int weight[tile + 2][tile + 3];
};

// Carries times along one row or column, there and back. True if any fell.
bool relax_line(int* time, const int* weight, int stride) {
    bool fell = false;
    for (int direction = 0; direction < 2; ++direction) {
        int at = direction ? (tile + 1) * stride : 0, step = direction ? -stride : stride;
        int carried = time[at];
        for (int i = 0; i < tile; ++i) {
            at += step;
            int offered = carried + weight[at], held = time[at];
            fell |= offered < held;
            time[at] = carried = min(offered, held);
        }
    }
    return fell;
}

// Times only fall, towards one fixed point, so the order of the updates does not matter.
void update(const Params&, Workspace& w, Task& task) {
    Patch& patch = task.scratch<Patch>();
    int tile_row = task.index / tiles_across, tile_column = task.index % tiles_across;
    auto site_at = [&](int row, int column) {
        row += tile_row * tile - 1;
        column += tile_column * tile - 1;
        return row >= 0 && row < side && column >= 0 && column < side ? row * side + column : -1;
    };
    task.for_each((tile + 2) * (tile + 2), [&](int i) {
        int row = i / (tile + 2), column = i % (tile + 2), site = site_at(row, column);
        patch.time[row][column] = site < 0 ? unreached : w.time[site];
        patch.weight[row][column] = site < 0 ? unreached - 1 : w.weight[site];
    });

    auto relax_row = [&](int i) { return relax_line(patch.time[i + 1], patch.weight[i + 1], 1); };
    auto relax_column = [&](int i) {
        return relax_line(&patch.time[0][i + 1], &patch.weight[0][i + 1], tile + 3);
    };
    task.any(tile, relax_row);
    while (task.any(tile, relax_column) && task.any(tile, relax_row)) {}

    task.for_each(tile * tile, [&](int i) {
        int row = 1 + i / tile, column = 1 + i % tile, site = site_at(row, column);
        if (site >= 0) w.time[site] = patch.time[row][column];
    });

    // Wakes each neighbour that this tile's edge offers a shorter way.
    for (int edge = 0; edge < 4; ++edge) {
        int down = edge == 0 ? -1 : edge == 1, right = edge == 2 ? -1 : edge == 3;
        bool offers = task.any(tile, [&](int i) {
            int row = down ? (down < 0 ? 1 : tile) : i + 1,
                column = right ? (right < 0 ? 1 : tile) : i + 1;
            int beyond =
                patch.time[row + down][column + right] - patch.weight[row + down][column + right];
            return site_at(row + down, column + right) >= 0 && patch.time[row][column] < beyond;
        });
        if (offers) task.push(task.index + down * tiles_across + right);
    }
}

void read_out(const Params&, const Workspace& w, Grid& grid) {
    grid.out.time = w.time[side * side - 1];
    grid.out.total_time = grid.sum(side * side, [&](int site) { return int64_t(w.time[site]); });
}
