// The GPU driver: one cooperative launch of the engine.
#include "settled/engine.hpp"

extern "C" {

__device__ settled::Sizes settled_sizes = settled::sizes;

__global__ void settled_run(const __grid_constant__ settled::Launch launch,
                            const __grid_constant__ model::Params params) {
    settled::run({launch, settled::shared_memory(), blockIdx.x, gridDim.x}, params);
}
}
