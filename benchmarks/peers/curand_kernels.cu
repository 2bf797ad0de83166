// Hand-written kernels. Generator states are made once and kept, as cuRAND's manual advises.
#include <curand_kernel.h>
#include <initializer_list>

// Philox makes four words at once, so its users draw four at a time.
#if PHILOX
using State = curandStatePhilox4_32_10_t;
__device__ float4 uniforms(State& s) { return curand_uniform4(&s); }
__device__ float4 normals(State& s) { return curand_normal4(&s); }
#else
using State = curandStateXORWOW_t;
__device__ float4 uniforms(State& s) {
    return {curand_uniform(&s), curand_uniform(&s), curand_uniform(&s), curand_uniform(&s)};
}
__device__ float4 normals(State& s) {
    float2 a = curand_normal2(&s), b = curand_normal2(&s);
    return {a.x, a.y, b.x, b.y};
}
#endif

template <class Body> __device__ void with_state(State* states, double* total, Body body) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    State state = states[thread];
    double sum = body(state);
    states[thread] = state;
    for (int distance = 16; distance; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

struct Photon {
    float z = 0, cosine = 1;

    __device__ bool step(State& s) {
        constexpr float g = 0.75f;
        float4 u = uniforms(s);
        z -= logf(u.x) * cosine;
        if (z < 0 || z > 20 || u.y > 0.99f) return false;
        float t = 1 / (1 - g + 2 * g * u.z);
        float turn = (1 + g * g) / (2 * g) - t * t * ((1 - g * g) * (1 - g * g) / (2 * g));
        cosine = cosine * turn +
                 sqrtf(fabsf((1 - turn * turn) * (1 - cosine * cosine))) * cosf(3.14159265f * u.w);
        return true;
    }
};

extern "C" {

__global__ void seed(State* states) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    curand_init(1, thread, 0, states + thread);
}

__global__ void pi(State* states, int samples, double* total) {
    with_state(states, total, [&](State& s) {
        int hits = 0;
#pragma unroll 5
        for (int i = 0; i < samples; i += 2) {
            float4 u = uniforms(s);
            hits += (u.x * u.x + u.y * u.y <= 1) + (u.z * u.z + u.w * u.w <= 1);
        }
        return hits;
    });
}

__global__ void asian(State* states, int samples, double* total) {
    constexpr float drift = 0.03f / 64 * 1.44269504f, diffusion = 0.2f / 8 * 1.44269504f;
    with_state(states, total, [&](State& s) {
        double sum = 0;
        for (int i = 0; i < samples; ++i) {
            float path = 0;
            for (int step = 0; step < 64; step += 4) {
                float4 z = normals(s);
                for (float draw : {z.x, z.y, z.z, z.w}) {
                    float growth = exp2f(drift + diffusion * draw);
                    path = fmaf(growth, path, growth);
                }
            }
            sum += 0.95122942f * fmaxf(path * (100.0f / 64) - 100, 0);
        }
        return sum;
    });
}

__global__ void photon(State* states, int samples, double* total) {
    with_state(states, total, [&](State& s) {
        int reflected = 0;
        for (int i = 0; i < samples; ++i) {
            Photon photon;
            while (photon.step(s)) {}
            reflected += photon.z < 0;
        }
        return reflected;
    });
}

__global__ void photon_refilling(State* states, int samples, double* total) {
    with_state(states, total, [&](State& s) {
        int reflected = 0;
        for (Photon photon; __any_sync(~0u, samples > 0);) {
            if (samples > 0 && !photon.step(s)) {
                reflected += photon.z < 0;
                photon = {};
                --samples;
            }
        }
        return reflected;
    });
}
}
