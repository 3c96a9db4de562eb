#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_DEEPBIND and affinity */
#include "openblas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

#ifdef SMM_OPENBLAS
static const char *const soname = SMM_OPENBLAS;
#else
static const char *const soname = NULL;
#endif

static void *library;
static int (*get_threads)(void);
static void (*set_threads)(int);

static pthread_mutex_t limits_lock = PTHREAD_MUTEX_INITIALIZER;
static int limits, unlimited_threads; /* the latter is 0 unless it is still to be restored */

static void lock_limits(void) {
    pthread_mutex_lock(&limits_lock);
}

static void unlock_limits(void) {
    pthread_mutex_unlock(&limits_lock);
}

/* The threads that would have lifted them are not in the child. */
static void drop_limits(void) {
    limits = 0;
    unlock_limits();
}

/* Every build of OpenBLAS has the same internal symbols, so with another in the global scope ours
 * must prefer its own. The sanitizers forbid that, so it is asked for only then. */
static void *open_library(void) {
    void *shared_with_host = dlopen(soname, RTLD_NOW | RTLD_NOLOAD);
    if (shared_with_host) return shared_with_host;
    bool has_rival = dlsym(RTLD_DEFAULT, "blas_memory_alloc") != NULL;
    return dlopen(soname, RTLD_NOW | RTLD_LOCAL | (has_rival ? RTLD_DEEPBIND : 0));
}

static void load(void) {
    if (!soname) return;
    /* Some builds bind the thread that loads them to one core. */
    cpu_set_t cores;
    bool knows_cores = sched_getaffinity(0, sizeof cores, &cores) == 0;
    void *opened = open_library();
    if (knows_cores) sched_setaffinity(0, sizeof cores, &cores);
    if (!opened) return;
    get_threads = (int (*)(void))dlsym(opened, "openblas_get_num_threads");
    set_threads = (void (*)(int))dlsym(opened, "openblas_set_num_threads");
    if (!get_threads || !set_threads) return;
    pthread_atfork(lock_limits, unlock_limits, drop_limits);
    library = opened;
}

void *smm_openblas_symbol(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return library ? dlsym(library, name) : NULL;
}

void smm_openblas_limit_threads(int threads) {
    lock_limits();
    int current = get_threads();
    limits++;
    if (!unlimited_threads) unlimited_threads = current;
    if (threads < current) set_threads(threads);
    unlock_limits();
}

void smm_openblas_lift_limit(void) {
    lock_limits();
    if (limits > 0) limits--;
    if (!limits && unlimited_threads) {
        if (get_threads() != unlimited_threads) set_threads(unlimited_threads);
        unlimited_threads = 0;
    }
    unlock_limits();
}
