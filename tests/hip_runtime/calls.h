/* What the tests of host calls share. */
#ifndef SOFTMMA_TEST_CALLS_H
#define SOFTMMA_TEST_CALLS_H

#include "harness.h"

#include <hip/hip_runtime.h>

#define GIVES(error, call) ck_assert_str_eq(hipGetErrorName(call), #error)
#define WORKS(call) GIVES(hipSuccess, call)

/* Work whose order can be seen: each step is a host function that adds its letter to the trail. */
static inline char *trail(void) {
    static char letters[64];
    return letters;
}

static inline void step(void *letter) {
    trail()[strlen(trail())] = *(const char *)letter;
}

static inline hipStream_t new_stream(unsigned flags) {
    hipStream_t stream;
    WORKS(hipStreamCreateWithFlags(&stream, flags));
    return stream;
}

static inline hipEvent_t new_event(void) {
    hipEvent_t event;
    WORKS(hipEventCreate(&event));
    return event;
}

static inline hipGraphExec_t instantiate(hipGraph_t graph) {
    hipGraphExec_t exec;
    WORKS(hipGraphInstantiate(&exec, graph, NULL, NULL, 0));
    return exec;
}

static inline const char *trail_of(hipGraphExec_t exec) {
    memset(trail(), 0, strlen(trail()));
    WORKS(hipGraphLaunch(exec, NULL));
    return trail();
}

#endif
