#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_DEEPBIND and affinity */
#include "openblas.h"

#include "../spare_threads.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>

#ifdef SMM_OPENBLAS
static const char *const soname = SMM_OPENBLAS;
#else
static const char *const soname = NULL;
#endif

/* A buffer has at most 128 MiB. As much again is for the thread's stack, heap and copies. */
static const size_t BYTES_PER_THREAD = (size_t)256 << 20;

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

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

bool smm_openblas_has_room(int callers) {
    if (!is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA)) return true;
    size_t bytes = callers * BYTES_PER_THREAD;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

/* As it loads, OpenBLAS starts a thread with a buffer for each core that the caller may use. */
static void hide_cores_if_short(const cpu_set_t *cores) {
    int count = CPU_COUNT(cores);
    if (smm_openblas_has_room(count + 1) && smm_affordable_team(count) == count) return;
    int first = 0;
    while (!CPU_ISSET(first, cores))
        first++;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(first, &one);
    sched_setaffinity(0, sizeof one, &one);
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
    if (knows_cores) hide_cores_if_short(&cores);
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
    static atomic_bool tried;
    if (!tried && !smm_openblas_has_room(1)) return NULL;
    pthread_once(&once, load);
    tried = true;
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
