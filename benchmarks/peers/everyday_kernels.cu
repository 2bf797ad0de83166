// Hand-written kernels for the everyday workloads, with cuRAND's XORWOW. Each keeps a sum and a sum
// of squares, and stages its bins in shared memory, in `float` or 32-bit counts.
#include <curand_kernel.h>

using State = curandStateXORWOW_t;
constexpr unsigned everyone = ~0u;
constexpr int block_size = 256;

template <class T> __device__ T warp_sum(T x) {
    for (int distance = 16; distance; distance /= 2) x += __shfl_down_sync(everyone, x, distance);
    return x;
}

struct Moments {
    double sum = 0, squares = 0;
    __device__ void add(double x) { sum += x, squares += x * x; }
};

// `results` gets the two sums and then the bins.
template <class Bin, int Bins, class Body>
__device__ void simulate(State* states, double* results, Body body) {
    __shared__ Bin staged[Bins];
    for (int i = threadIdx.x; i < Bins; i += block_size) staged[i] = 0;
    __syncthreads();
    int thread = blockIdx.x * block_size + threadIdx.x;
    State state = states[thread];
    Moments moments;
    body(state, moments, staged);
    states[thread] = state;
    double sum = warp_sum(moments.sum), squares = warp_sum(moments.squares);
    if (threadIdx.x % 32 == 0) atomicAdd(results, sum), atomicAdd(results + 1, squares);
    __syncthreads();
    for (int i = threadIdx.x; i < Bins; i += block_size) atomicAdd(results + 2 + i, staged[i]);
}

template <class Take> __device__ void each_normal(State& s, int count, Take take) {
#pragma unroll 4
    for (int i = 0; i < count; i += 2) {
        float2 pair = curand_normal2(&s);
        take(pair.x);
        take(pair.y);
    }
}

struct Outbreak {
    int susceptible = 99, infected = 1, recorded = 0;
    float time = 0;
};

struct Photon {
    float3 at{0, 0, 0}, heading{0, 0, 1};

    __device__ void scatter(State& s) {
        constexpr float g = 0.9f;
        float t = 2 * curand_uniform(&s) - 1, ratio = (t + g) / (g * t + 1);
        float cosine = g / 2 * (1 - ratio * ratio) + ratio,
              sine = sqrtf(fabsf(1 - cosine * cosine));
        float u, v;
        __sincosf(6.2831853f * curand_uniform(&s), &v, &u);
        u *= sine, v *= sine;
        auto [x, y, z] = heading;
        float sign = copysignf(1, z), a = -1 / (sign + z), b = x * y * a;
        heading = {u * (1 + sign * x * x * a) + v * b + cosine * x,
                   u * sign * b + v * (sign + y * y * a) + cosine * y,
                   -u * sign * x - v * y + cosine * z};
    }
};

extern "C" {

__global__ void heston(State* states, int samples, double* results) {
    simulate<int, 1>(states, results, [&](State& s, Moments& price, int*) {
        constexpr double dt = 1.0 / 64;
        for (int i = 0; i < samples; ++i) {
            double log_return = 0, variance = 0.04;
            for (int step = 0; step < 64; ++step) {
                double2 z = curand_normal2_double(&s);
                double floored = fmax(variance, 0.0), spread = sqrt(floored * dt);
                log_return += (0.03 - floored / 2) * dt + spread * z.x;
                variance += 1.5 * (0.04 - floored) * dt +
                            0.3 * spread * (0.714142842854285 * z.y - 0.7 * z.x);
            }
            price.add(fmax(100 * exp(log_return) - 100, 0.0));
        }
    });
}

// A thread runs eight paths at once, which share one reduction across the warp at each time.
__global__ void curve(State* states, int samples, double* results) {
    simulate<float, 200>(states, results, [&](State& s, Moments& first, float* bins) {
        for (int i = 0; i < samples; i += 8) {
            float paths[8] = {};
            for (int time = 0; time < 100; ++time) {
                float sum = 0, squares = 0, *path = paths;
                each_normal(s, 8, [&](float z) {
                    float x = *path = 0.95f * *path + z, square = x * x;
                    sum += square, squares += square * square, ++path;
                });
                if (time == 0) first.sum += sum;
                sum = warp_sum(sum), squares = warp_sum(squares);
                if (threadIdx.x % 32 == 0)
                    atomicAdd(bins + time, sum), atomicAdd(bins + 100 + time, squares);
            }
        }
    });
}

// Lanes that are ruined begin again after every eight rounds.
__global__ void ruin(State* states, int samples, double* results) {
    simulate<int, 1>(states, results, [&](State& s, Moments& length, int*) {
        constexpr unsigned winning = unsigned(0.45 * 0x1p32);
        for (int purse = 10, rounds = 0; __any_sync(everyone, samples > 0);) {
            for (int i = 0; i < 8 && purse > 0; ++i, ++rounds)
                purse += curand(&s) < winning ? 1 : -1;
            if (purse == 0 && samples > 0)
                length.add(rounds), rounds = 0, purse = --samples > 0 ? 10 : 0;
        }
    });
}

__global__ void spectrum(State* states, int samples, double* results) {
    simulate<unsigned, 102>(states, results, [&](State& s, Moments& energies, unsigned* bins) {
        each_normal(s, samples, [&](float z) {
            float energy = expf(z);
            atomicAdd(bins + max(0, min(101, int(logf(energy) * 10.857362f + 51))), 1u);
            energies.add(energy);
        });
    });
}

__global__ void weighted(State* states, int samples, double* results) {
    simulate<float, 164>(states, results, [&](State& s, Moments& weights, float* bins) {
        each_normal(s, samples, [&](float z) {
            float x = 4 + z, weight = expf(8 - 4 * x);
            int bin = max(0, min(81, int(10 * x + 1)));
            atomicAdd(bins + bin, weight);
            atomicAdd(bins + 82 + bin, weight * weight);
            weights.add(weight);
        });
    });
}

// A lane whose outbreak has ended begins its next at once.
__global__ void epidemic(State* states, int samples, double* results) {
    simulate<unsigned, 221>(states, results, [&](State& s, Moments& size, unsigned* bins) {
        for (Outbreak now; __any_sync(everyone, samples > 0);) {
            if (samples <= 0) continue;
            float pace = 1 + 0.02f * now.susceptible;
            now.time -= logf(curand_uniform(&s)) / (now.infected * pace);
            for (; now.recorded < 100 && (now.recorded + 1) * 0.2f < now.time; ++now.recorded) {
                atomicAdd(bins + now.recorded, now.infected);
                atomicAdd(bins + 100 + now.recorded, now.infected * now.infected);
            }
            bool recovery = curand_uniform(&s) * pace < 1;
            now.susceptible -= !recovery;
            now.infected += recovery ? -1 : 1;
            if (now.infected > 0) continue;
            size.add((100 - now.susceptible) * 0.01);
            atomicAdd(bins + 200 + (100 - now.susceptible) / 5, 1u);
            now = {}, --samples;
        }
    });
}

// A block runs `chains` lattices of 64 x 64, one after another.
__global__ void ising(State* states, int chains, double* results) {
    __shared__ signed char spin[4096];
    simulate<int, 1>(states, results, [&](State& s, Moments& energy, int* magnetisation) {
        auto beside = [](int site, int by) { return spin[(site & ~63) + ((site + by) & 63)]; };
        auto below = [](int site, int by) { return spin[(site + 64 * by) & 4095]; };
        const float accept4 = expf(-2.0f), accept8 = expf(-4.0f);
        for (int chain = 0; chain < chains; ++chain) {
            __syncthreads();
            for (int site = threadIdx.x; site < 4096; site += block_size) spin[site] = 1;
            int bonds = 0;
            for (int sweep = -200; sweep < 200; ++sweep) {
                for (int colour = 0; colour < 2; ++colour) {
                    __syncthreads();
                    for (int i = threadIdx.x; i < 2048; i += block_size) {
                        int site = 2 * i + (i / 32 + colour) % 2;
                        int cost =
                            2 * spin[site] *
                            (below(site, 1) + below(site, -1) + beside(site, 1) + beside(site, -1));
                        float chance = cost < 0    ? 1
                                       : cost == 0 ? 0.5f
                                       : cost == 4 ? accept4
                                                   : accept8;
                        if (curand_uniform(&s) < chance) spin[site] = -spin[site];
                    }
                }
                if (sweep < 0) continue;
                if (threadIdx.x == 0) *magnetisation = 0;
                __syncthreads();
                int up = 0;
                for (int site = threadIdx.x; site < 4096; site += block_size) {
                    bonds += spin[site] * (below(site, 1) + beside(site, 1));
                    up += spin[site];
                }
                up = __reduce_add_sync(everyone, up);
                if (threadIdx.x % 32 == 0) atomicAdd(magnetisation, up);
                __syncthreads();
                if (threadIdx.x == 0) energy.squares += double(*magnetisation) * *magnetisation;
            }
            energy.sum -= bonds / (4096.0 * 200);
        }
    });
}

// Lengths are in mean free paths, and lanes refill.
__global__ void dose(State* states, int samples, double* results) {
    simulate<unsigned, 1600>(states, results, [&](State& s, Moments& reflectance, unsigned* bins) {
        int reflected = 0;
        for (Photon photon; __any_sync(everyone, samples > 0);) {
            if (samples <= 0) continue;
            float path = -logf(curand_uniform(&s));
            auto& [x, y, z] = photon.at;
            x += path * photon.heading.x, y += path * photon.heading.y,
                z += path * photon.heading.z;
            bool escaped = z < 0 || z > 11;
            if (!escaped && curand_uniform(&s) * 11 >= 1) {
                photon.scatter(s);
                continue;
            }
            if (!escaped) {
                int depth = min(int(z * (40 / 11.0f)), 39),
                    ring = min(int(sqrtf(x * x + y * y) / 0.44f), 39);
                atomicAdd(bins + 40 * depth + ring, 1u);
            }
            reflected += z < 0;
            photon = {}, --samples;
        }
        reflectance.sum = reflected;
    });
}
}
