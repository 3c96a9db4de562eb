/* Mistakes in kernels. Each is reported with its kernel, block and lane, and ends the program
 * as a GPU's memory fault does. */
#include "worker.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_BYTES = 2048 };

static void report(const char *message) {
    const smm_worker *worker = smm_this_worker;
    if (!worker || !worker->launch) {
        fprintf(stderr, "softmma-hip: outside any kernel: %s\n", message);
        return;
    }
    fprintf(stderr,
            "softmma-hip: kernel %s, block (%u, %u, %u), thread (%u, %u, %u), wave %d, lane %u:\n"
            "  %s\n",
            worker->launch->kernel.name, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x,
            threadIdx.y, threadIdx.z,
            (int)(worker->wave_lanes - worker->lanes) / worker->launch->kernel.wave,
            softmma_hip_lane, message);
}

void softmma_hip_fault(const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    /* The lock is never given back: other blocks are likely to have the same fault. */
    fflush(stdout);
    flockfile(stderr);
    report(message);
    abort();
}

void smm_fault_at(smm_worker *worker, const smm_lane *lane, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    ptrdiff_t thread = lane - worker->lanes, in_wave = thread % worker->launch->kernel.wave;
    worker->fault = message;
    worker->wave_lanes = &worker->lanes[thread - in_wave];
    smm_resume_lanes(worker, UINT64_C(1) << in_wave);
    abort();
}

static void describe(char *text, size_t size, const smm_place *place) {
    if (place->wait == SMM_MATRIX)
        snprintf(text, size, "the matrix instruction %s at %s:%d", place->instruction, place->file,
                 place->line);
    else if (place->file)
        snprintf(text, size, "the barrier at %s:%d", place->file, place->line);
    else
        snprintf(text, size, "an s_barrier");
}

void smm_fault_absent(smm_worker *worker, const smm_lane *waiting, const smm_lane *absent) {
    char here[MESSAGE_BYTES / 2], there[MESSAGE_BYTES / 2] = "";
    describe(here, sizeof here, &waiting->place);
    bool done = absent->place.wait == SMM_DONE;
    if (!done) describe(there, sizeof there, &absent->place);

    int thread = (int)(absent - worker->lanes), size = worker->launch->kernel.wave;
    smm_fault_at(
        worker, waiting, "%s %s: lane %d of wave %d %s%s", here,
        waiting->place.wait == SMM_MATRIX ? "is reached by only some lanes" : "cannot complete",
        thread % size, thread / size, done ? "ended the kernel without it" : "waits at ", there);
}

static void add_to_sanitizer_report(const char *text) {
    (void)text;
    if (smm_this_worker && smm_this_worker->launch) report("the bad access above is this lane's");
}

__attribute__((constructor)) static void watch_sanitizer(void) {
    if (__asan_set_error_report_callback) __asan_set_error_report_callback(add_to_sanitizer_report);
}
