// Every difference between the GPU and the CPU compilers that the primitives need.
// On the CPU a "block" is one thread, and the "grid" is the job's threads.
#pragma once

#ifdef __CUDACC_RTC__
#define SETTLED_GPU 1
#define SETTLED_INLINE __forceinline__
#define SETTLED_COLD inline __noinline__
#define SETTLED_ROLLED _Pragma("unroll 1")
#define SETTLED_UNROLLED _Pragma("unroll")
#define SETTLED_PRAGMA(text) _Pragma(#text)
#define SETTLED_UNROLLED_BY(count) SETTLED_PRAGMA(unroll count)
#else
#define SETTLED_GPU 0
#define SETTLED_INLINE inline __attribute__((always_inline))
#define SETTLED_COLD inline __attribute__((noinline))
#define SETTLED_ROLLED
#define SETTLED_UNROLLED
#define SETTLED_UNROLLED_BY(count)                                                                 \
    (void)count;                                                                                   \
    _Pragma("GCC unroll 8")
#include <sched.h>
#include <stdio.h>
#include <time.h>
#endif
#define SETTLED_INLINE_LAMBDA __attribute__((always_inline))

namespace settled {

using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using u128 = unsigned __int128;

// Where two numerics versions give different bits, the code asks this.
constexpr int numerics = SETTLED_NUMERICS;

constexpr u32 none32 = ~0u;
constexpr u64 none64 = ~0ull;

template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;

template <bool Condition, class A, class B> struct Pick {
    using type = A;
};
template <class A, class B> struct Pick<false, A, B> {
    using type = B;
};

struct Halves {
    u32 high, low;
};

template <class T> constexpr T lesser(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T greater(T a, T b) { return a < b ? b : a; }

template <class Result, class Work> SETTLED_COLD void work_into(Result& result, Work work) {
    result = work();
}

// For a function that is not inlined, and whose result may be needed after another call of it.
// Short of registers, CUDA 13.0's ptxas can drop a value that it computed from a returned one and
// compute it again later, from the next call's. A result that comes back through memory is safe.
template <class Work> SETTLED_INLINE auto out_of_line(Work work) {
    decltype(work()) result;
    work_into(result, work);
    return result;
}

// Where memory is reused under other types, the compiler must not move accesses across this.
SETTLED_INLINE void compiler_barrier() { asm volatile("" ::: "memory"); }

#if SETTLED_GPU

constexpr u32 whole_warp = 0xffffffffu;
constexpr int warp_threads = 32;

SETTLED_INLINE char* shared_memory() {
    extern __shared__ __align__(128) char dynamic_shared[];
    return dynamic_shared;
}

template <class To, class From> SETTLED_INLINE To bit_cast(const From& from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

SETTLED_INLINE int leading_zeros(u32 x) { return __clz(x); }
SETTLED_INLINE int leading_zeros(u64 x) { return __clzll(x); }
SETTLED_INLINE int trailing_zeros(u32 x) { return __ffs(x) - 1; }
SETTLED_INLINE int count_ones(u32 x) { return __popc(x); }
SETTLED_INLINE u32 reversed_bits(u32 x) { return __brev(x); }
// A word that nothing changes during the launch.
template <class T> SETTLED_INLINE T fixed(const T& word) { return __ldg(&word); }
// Not in shared or local memory.
SETTLED_INLINE char* global(char* memory) { return __builtin_assume(__isGlobal(memory)), memory; }
// These pass over a NaN in `x`, and may give a zero of either sign.
template <class T> SETTLED_INLINE T least_number(T so_far, T x) { return ::fmin(so_far, x); }
template <class T> SETTLED_INLINE T greatest_number(T so_far, T x) { return ::fmax(so_far, x); }
SETTLED_INLINE void assume(bool fact) { __builtin_assume(fact); }
SETTLED_INLINE Halves whole_product(u32 a, u32 b) { return {__umulhi(a, b), a * b}; }
SETTLED_INLINE u64 high_product(u64 a, u64 b) { return __umul64hi(a, b); }
SETTLED_INLINE float truncate_to_float(u32 x) { return __uint2float_rz(x); }
// Hides where a value came from, so that the optimiser cannot rearrange the work around it.
SETTLED_INLINE u32 opaque(u32 x) {
    asm("" : "+r"(x));
    return x;
}
// Stops the compiler from turning a rare branch into selections that always run.
SETTLED_INLINE void keep_branch() { asm volatile(""); }
// The compiler would spend four instructions on this.
SETTLED_INLINE u32 plus_bit(u32 x, bool bit) {
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, 1; }" : "+r"(x) : "r"(u32(bit)));
    return x;
}
// The same address, in a form that stays in a register instead of being worked out at each use.
SETTLED_INLINE u32* pinned(u32* shared) {
    u32 address = u32(__cvta_generic_to_shared(shared));
    return (u32*)__cvta_shared_to_generic(__shfl_sync(whole_warp, address, 0));
}
// 2 x + bit, on the multiplier's pipe: the generator keeps the integer pipe busy.
SETTLED_INLINE u32 shift_in(u32 x, bool bit) {
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; add.u32 %0, %0, %0; @p add.u32 %0, %0, 1; }"
        : "+r"(x)
        : "r"(u32(bit)));
    return x;
}

template <class T> SETTLED_INLINE T load(const T& word) { return *(const volatile T*)&word; }
template <class T> SETTLED_INLINE void store(T& word, T value) { *(volatile T*)&word = value; }
template <class T> SETTLED_INLINE T atomic_add(T& word, T x) { return atomicAdd(&word, x); }
template <class T> SETTLED_INLINE T atomic_or(T& word, T x) { return atomicOr(&word, x); }
template <class T> SETTLED_INLINE T atomic_and(T& word, T x) { return atomicAnd(&word, x); }
template <class T> SETTLED_INLINE T atomic_swap(T& word, T x) { return atomicExch(&word, x); }
template <class T> SETTLED_INLINE bool atomic_replace(T& word, T expected, T x) {
    return atomicCAS(&word, expected, x) == expected;
}
SETTLED_INLINE void atomic_min(u64& word, u64 x) { atomicMin(&word, x); }
SETTLED_INLINE void atomic_max(u64& word, u64 x) { atomicMax(&word, x); }
// For a word that on the CPU belongs to one thread.
template <class T> SETTLED_INLINE T block_atomic_add(T& word, T x) { return atomicAdd(&word, x); }
SETTLED_INLINE void fence() { __threadfence(); }
SETTLED_INLINE void back_off(u32) { __nanosleep(40); }

SETTLED_INLINE u32 thread_rank() { return threadIdx.x; }
SETTLED_INLINE u32 block_threads() { return blockDim.x; }
SETTLED_INLINE void block_sync() { __syncthreads(); }
SETTLED_INLINE bool block_any(bool x) { return __syncthreads_or(x); }
SETTLED_INLINE void warp_sync() { __syncwarp(); }
SETTLED_INLINE bool warp_any(bool x) { return __any_sync(whole_warp, x); }
SETTLED_INLINE u64 from_first_lane(u64 x) { return __shfl_sync(whole_warp, x, 0); }
// Joins masks in which each thread may have set the bits of its own lanes.
SETTLED_INLINE u32 lanes_of_warp(u32 own) { return __ballot_sync(whole_warp, own); }

// The lanes that make this meet again at its end. Left to itself, the compiler sometimes lets lanes
// that leave a loop at different times run on apart for good, at a tenth of the speed.
struct Rejoin {
    u32 lanes = __activemask();
    SETTLED_INLINE ~Rejoin() { __syncwarp(lanes); }
};

// Reserves one slot for each calling thread, with one atomic for the whole warp.
SETTLED_INLINE u64 take_ticket(u64& counter) {
    u32 callers = __activemask();
    u32 lane = threadIdx.x % 32;
    int leader = __ffs(callers) - 1;
    u64 first = 0;
    if (lane == leader) first = atomicAdd(&counter, u64(__popc(callers)));
    return __shfl_sync(callers, first, leader) + __popc(callers & ((1u << lane) - 1));
}

#else

template <class To, class From> SETTLED_INLINE To bit_cast(const From& from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

SETTLED_INLINE int leading_zeros(u32 x) { return x ? __builtin_clz(x) : 32; }
SETTLED_INLINE int leading_zeros(u64 x) { return x ? __builtin_clzll(x) : 64; }
SETTLED_INLINE int trailing_zeros(u32 x) { return __builtin_ctz(x); }
SETTLED_INLINE int count_ones(u32 x) { return __builtin_popcount(x); }
SETTLED_INLINE u32 reversed_bits(u32 x) {
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    return __builtin_bswap32((x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4);
}
template <class T> constexpr T fixed(T word) { return word; }
constexpr char* global(char* memory) { return memory; }
template <class T> SETTLED_INLINE T least_number(T so_far, T x) { return lesser(so_far, x); }
template <class T> SETTLED_INLINE T greatest_number(T so_far, T x) { return greater(so_far, x); }
SETTLED_INLINE void assume(bool fact) {
    if (!fact) __builtin_unreachable();
}
SETTLED_INLINE Halves whole_product(u32 a, u32 b) {
    u64 product = u64(a) * b;
    return {u32(product >> 32), u32(product)};
}
SETTLED_INLINE u64 high_product(u64 a, u64 b) { return u64(u128(a) * b >> 64); }
// Clearing the rounding bit makes round-to-nearest act as truncation.
SETTLED_INLINE float truncate_to_float(u32 x) { return float(x & ~(x >> 24)); }
constexpr u32 opaque(u32 x) { return x; }
constexpr void keep_branch() {}
constexpr u32 plus_bit(u32 x, bool bit) { return x + bit; }
constexpr u32* pinned(u32* shared) { return shared; }
constexpr u32 shift_in(u32 x, bool bit) { return 2 * x + bit; }

template <class T> SETTLED_INLINE T load(const T& word) {
    T value;
    __atomic_load(&word, &value, __ATOMIC_ACQUIRE);
    return value;
}
template <class T> SETTLED_INLINE void store(T& word, T value) {
    __atomic_store(&word, &value, __ATOMIC_RELEASE);
}
template <class T> SETTLED_INLINE T atomic_add(T& word, T x) {
    return __atomic_fetch_add(&word, x, __ATOMIC_ACQ_REL);
}
template <class T> SETTLED_INLINE T atomic_or(T& word, T x) {
    return __atomic_fetch_or(&word, x, __ATOMIC_ACQ_REL);
}
template <class T> SETTLED_INLINE T atomic_and(T& word, T x) {
    return __atomic_fetch_and(&word, x, __ATOMIC_ACQ_REL);
}
template <class T> SETTLED_INLINE T atomic_swap(T& word, T x) {
    return __atomic_exchange_n(&word, x, __ATOMIC_ACQ_REL);
}
template <class T> SETTLED_INLINE bool atomic_replace(T& word, T expected, T x) {
    return __atomic_compare_exchange_n(&word, &expected, x, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}
inline void atomic_min(u64& word, u64 x) {
    for (u64 seen = load(word); x < seen && !atomic_replace(word, seen, x);) seen = load(word);
}
inline void atomic_max(u64& word, u64 x) {
    for (u64 seen = load(word); x > seen && !atomic_replace(word, seen, x);) seen = load(word);
}
template <class T> SETTLED_INLINE T block_atomic_add(T& word, T x) { return (word += x) - x; }
SETTLED_INLINE void fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

// Short waits spin; long ones leave the core to whoever is being waited for.
inline void back_off(u32 attempt) {
    const timespec nap{0, 50000};
    if (attempt > 2000) nanosleep(&nap, nullptr);
    else if (attempt > 200) sched_yield();
}

constexpr int warp_threads = 1;
constexpr u32 thread_rank() { return 0; }
constexpr u32 block_threads() { return 1; }
SETTLED_INLINE void block_sync() { compiler_barrier(); }
constexpr bool block_any(bool x) { return x; }
SETTLED_INLINE void warp_sync() { block_sync(); }
struct [[maybe_unused]] Rejoin {};
constexpr bool warp_any(bool x) { return x; }
constexpr u64 from_first_lane(u64 x) { return x; }
constexpr u32 lanes_of_warp(u32 own) { return own; }
SETTLED_INLINE u64 take_ticket(u64& counter) { return atomic_add(counter, 1ull); }

#endif

} // namespace settled
