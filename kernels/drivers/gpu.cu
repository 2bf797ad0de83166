// The GPU driver: one cooperative launch of the engine.
#include "settled/engine.hpp"

#define SETTLED_KERNEL(name)                                                                       \
    __global__ void __maxnreg__(SETTLED_REGISTERS)                                                 \
        name(const __grid_constant__ settled::Launch launch,                                       \
             const __grid_constant__ model::Params params)

extern "C" {

__device__ settled::Sizes settled_sizes = settled::sizes;

SETTLED_KERNEL(settled_run) {
    settled::run({launch, settled::shared_memory(), blockIdx.x, gridDim.x}, params);
}

// Never launched. The stop rule would take many registers if it were let, so the host limits them,
// and learns from this kernel's spills whether the limit is too low for the sampling loop itself.
SETTLED_KERNEL(settled_sampling_only) {
    settled::Span span = launch.progress->span;
    settled::draw_span({launch, settled::shared_memory(), blockIdx.x, gridDim.x}, params, span);
}
}
