/* Mistakes in kernels. Each is reported with its kernel, block and lane, and ends the program
 * as a GPU's memory fault does. */
#include "worker.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_BYTES = 2048 };

static void report_for(const smm_worker *worker, const smm_lane *lane, const char *message) {
    const softmma_hip_kernel *kernel = &worker->launch->kernel;
    int thread = (int)(lane - worker->lanes);
    fprintf(stderr,
            "softmma-hip: kernel %s, block (%u, %u, %u), thread (%u, %u, %u), wave %d, lane %d:\n"
            "  %s\n",
            kernel->name, blockIdx.x, blockIdx.y, blockIdx.z, lane->index.x, lane->index.y,
            lane->index.z, thread / kernel->wave, thread % kernel->wave, message);
}

static void report(const char *message) {
    const smm_worker *worker = smm_this_worker;
    if (worker && worker->launch)
        report_for(worker, &worker->wave_lanes[softmma_hip_lane], message);
    else
        fprintf(stderr, "softmma-hip: outside any kernel: %s\n", message);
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
    worker->wave.fault = message;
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

void smm_warn_absent_wave(const smm_worker *worker, const smm_lane *waiting, unsigned wave) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&warned)) return;
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message,
             "warning: wave %u ended the kernel without the barrier at %s:%d. HIP leaves that "
             "undefined; the barrier completes, as on AMD's GPUs",
             wave, waiting->place.file, waiting->place.line);
    report_for(worker, waiting, message);
}

/* The signal then ends the program in its usual way. */
static void add_to_crash(int signal) {
    if (smm_this_worker && smm_this_worker->launch)
        report("this lane made a bad memory access; -g -fsanitize=address will tell where");
    raise(signal);
}

static void watch_signal(int signal) {
    struct sigaction action;
    if (sigaction(signal, NULL, &action) != 0 || action.sa_handler != SIG_DFL) return;
    action = (struct sigaction){.sa_handler = add_to_crash, .sa_flags = SA_RESETHAND};
    sigaction(signal, &action, NULL);
}

void smm_watch_crashes(void) {
    watch_signal(SIGSEGV);
    watch_signal(SIGBUS);
}

static void add_to_sanitizer_report(const char *text) {
    (void)text;
    if (smm_this_worker && smm_this_worker->launch) report("the bad access above is this lane's");
}

__attribute__((constructor)) static void watch_sanitizer(void) {
    if (__asan_set_error_report_callback) __asan_set_error_report_callback(add_to_sanitizer_report);
}
