// The CPU driver: each thread runs the engine as a block of one.
#include <pthread.h>

#include "settled/engine.hpp"

namespace {

// Accumulators for array outputs live on the stack.
constexpr size_t stack_bytes = 64 << 20;

struct Run;

struct Thread {
    Run* run;
    unsigned index;
    pthread_t handle;
};

struct Run {
    settled::Launch launch;
    model::Params params;
    char* shared;
    size_t shared_bytes;
    Thread* threads;
    unsigned started = 0, finished = 0;
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t all_finished = PTHREAD_COND_INITIALIZER;
};

void* work(void* argument) {
    Thread& thread = *static_cast<Thread*>(argument);
    Run& run = *thread.run;
    // The grid's size is known only once every thread that can start has started.
    pthread_mutex_lock(&run.mutex);
    unsigned count = run.started;
    pthread_mutex_unlock(&run.mutex);

    settled::Totals totals{};
    settled::Batch batch;
    char* shared = run.shared + thread.index * run.shared_bytes;
    settled::run({run.launch, shared, thread.index, count, &totals, &batch}, run.params);

    pthread_mutex_lock(&run.mutex);
    if (++run.finished == count) pthread_cond_signal(&run.all_finished);
    pthread_mutex_unlock(&run.mutex);
    return nullptr;
}

void release(Run* run) {
    for (unsigned i = 0; i < run->started; ++i) pthread_join(run->threads[i].handle, nullptr);
    delete[] run->threads;
    delete run;
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

settled::Sizes settled_sizes = settled::sizes;

// Returns at once, with null if not even one thread could start.
void* settled_start(const settled::Launch* launch, const model::Params* params, unsigned threads,
                    char* shared, size_t shared_bytes) {
    Run* run = new Run{*launch, *params, shared, shared_bytes, new Thread[threads]};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_mutex_lock(&run->mutex);
    for (; run->started < threads; ++run->started) {
        Thread& thread = run->threads[run->started] = {run, run->started, {}};
        if (pthread_create(&thread.handle, &attributes, work, &thread) != 0) break;
    }
    pthread_mutex_unlock(&run->mutex);
    pthread_attr_destroy(&attributes);
    if (run->started) return run;
    release(run);
    return nullptr;
}

// True once the run has ended, after which its handle is spent.
bool settled_wait(void* handle, double seconds) {
    Run* run = static_cast<Run*>(handle);
    timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long long nanoseconds = deadline.tv_nsec + (long long)(seconds * 1e9);
    deadline = {deadline.tv_sec + time_t(nanoseconds / 1000000000), long(nanoseconds % 1000000000)};
    pthread_mutex_lock(&run->mutex);
    if (run->finished < run->started)
        pthread_cond_timedwait(&run->all_finished, &run->mutex, &deadline);
    bool ended = run->finished == run->started;
    pthread_mutex_unlock(&run->mutex);
    if (ended) release(run);
    return ended;
}
}
#pragma GCC visibility pop
