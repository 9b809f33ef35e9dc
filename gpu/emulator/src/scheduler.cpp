// Runs a block's threads as fibers, each until it must wait for others.
#include "scheduler.h"

#include <ucontext.h>

#include <cstdio>
#include <map>
#include <string>

emulation::Index threadIdx, blockIdx, gridDim;

namespace emulation {
namespace {

constexpr int THREADS = 256, STACK = 64 << 10;

enum State { READY, AT_BARRIER, AT_EXCHANGE, DONE };

struct Fiber {
    void *resume[5];
    State state;
    unsigned long long sent, received;
    int lanes;
    alignas(64) char stack[STACK];
};

Fiber fibers[THREADS];
void *scheduler[5];
const Kernel *kernel;
const void *argument;

// swapcontext would make a system call at every switch.
__attribute__((noinline)) void jump(void **to) { __builtin_longjmp(to, 1); }

__attribute__((noinline)) void switch_from(void **from, void **to) {
    if (!__builtin_setjmp(from)) jump(to);
}

void pause(State state) {
    Fiber &self = fibers[threadIdx.x];
    self.state = state;
    switch_from(self.resume, scheduler);
}

void fiber_main() {
    for (;;) {
        pause(DONE);
        kernel->run(argument);
    }
}

__attribute__((noinline)) void start_fiber(Fiber &fiber) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {fiber.stack, 0, STACK};
    makecontext(&context, fiber_main, 0);
    if (!__builtin_setjmp(scheduler)) setcontext(&context);
}

// Runs a warp until each of its threads is at a barrier or done.
bool run_warp(Fiber *warp, bool backwards) {
    for (;;) {
        int exchanging = 0;
        for (int i = 0; i < WARP; i++) {
            Fiber &fiber = warp[backwards ? WARP - 1 - i : i];
            if (fiber.state == READY) {
                threadIdx.x = &fiber - fibers;
                switch_from(scheduler, fiber.resume);
            }
            exchanging += fiber.state == AT_EXCHANGE;
        }
        if (exchanging != WARP) return exchanging == 0;
        for (int i = 0; i < WARP; i++) {
            warp[i].received = warp[i + warp[i].lanes < WARP ? i + warp[i].lanes : i].sent;
            warp[i].state = READY;
        }
    }
}

// Blocks take their threads in alternating order, so that a missing barrier shows in one or the other.
bool run_block(bool backwards) {
    for (;;) {
        for (Fiber &fiber : fibers) fiber.state = READY;
        for (int first = 0; first < THREADS; first += WARP) {
            if (!run_warp(fibers + (backwards ? THREADS - WARP - first : first), backwards)) return false;
        }
        const int done = std::count_if(fibers, fibers + THREADS, [](const Fiber &f) { return f.state == DONE; });
        if (done != 0) return done == THREADS;
    }
}

std::map<std::string, Kernel> &kernels() {
    static std::map<std::string, Kernel> all;
    return all;
}

}  // namespace

bool add_kernel(const char *name, Kernel k) { return kernels().emplace(name, k).second; }

const Kernel *find_kernel(const char *name) {
    const auto found = kernels().find(name);
    return found == kernels().end() ? nullptr : &found->second;
}

void wait_for_block() { pause(AT_BARRIER); }

unsigned long long exchange(unsigned long long value, int lanes) {
    Fiber &self = fibers[threadIdx.x];
    self.sent = value;
    self.lanes = lanes;
    pause(AT_EXCHANGE);
    return self.received;
}

void run_grid(const Kernel *k, Index grid, const void *a) {
    static bool started, backwards;
    for (threadIdx.x = 0; !started && threadIdx.x < THREADS; threadIdx.x++) start_fiber(fibers[threadIdx.x]);
    started = true;
    kernel = k, argument = a, gridDim = grid;
    for (blockIdx.z = 0; blockIdx.z < grid.z; blockIdx.z++) {
        for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++) {
            for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++) {
                if (run_block(backwards = !backwards)) continue;
                fputs("emulation: only some threads reached a barrier or a shuffle\n", stderr);
                abort();
            }
        }
    }
}

}  // namespace emulation
