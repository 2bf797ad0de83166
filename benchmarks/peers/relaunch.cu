// First-passage times the usual way: one launch relaxes every tile, and the host repeats it until
// nothing changes. A tile is relaxed as in the built-in model.
constexpr int tile = 32, pitch = tile + 3, unreached = 1 << 30;

__device__ bool sweep(int* time, const int* weight, int first, int step) {
    bool fell = false;
    int carried = time[first];
    for (int i = 1; i <= tile; ++i) {
        int at = first + i * step, offered = carried + weight[at];
        fell |= offered < time[at];
        time[at] = carried = min(offered, time[at]);
    }
    return fell;
}

extern "C" __global__ void relax(int* times, const unsigned char* weights, int side, int* changed) {
    __shared__ int time[(tile + 2) * pitch], weight[(tile + 2) * pitch];
    int top = blockIdx.y * tile - 1, left = blockIdx.x * tile - 1;
    bool reached = false;
    for (int i = threadIdx.x; i < (tile + 2) * (tile + 2); i += blockDim.x) {
        int row = top + i / (tile + 2), column = left + i % (tile + 2),
            at = i / (tile + 2) * pitch + i % (tile + 2);
        bool inside = row >= 0 && row < side && column >= 0 && column < side;
        time[at] = inside ? times[row * side + column] : unreached;
        weight[at] = inside ? weights[row * side + column] : 1;
        reached |= time[at] < unreached;
    }
    if (!__syncthreads_or(reached)) return;

    int line = threadIdx.x + 1;
    bool any_fell = false;
    for (int pass = 0;; ++pass) {
        int step = pass % 2 ? pitch : 1, first = pass % 2 ? line : line * pitch;
        bool fell = line <= tile && (sweep(time, weight, first, step) |
                                     sweep(time, weight, first + (tile + 1) * step, -step));
        fell = __syncthreads_or(fell);
        any_fell |= fell;
        if (!fell && pass) break;
    }
    if (!any_fell) return;
    for (int i = threadIdx.x; i < tile * tile; i += blockDim.x) {
        times[(top + 1 + i / tile) * side + left + 1 + i % tile] =
            time[(1 + i / tile) * pitch + 1 + i % tile];
    }
    *changed = 1;
}
