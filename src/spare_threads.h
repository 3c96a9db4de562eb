/* How many threads the process may still start. OpenMP's runtimes and OpenBLAS end the process when
 * they cannot start one, so the way to find out is to start some first. */
#ifndef SMM_SPARE_THREADS_H
#define SMM_SPARE_THREADS_H

#include <ctype.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SMM_MOST_THREADS = 1024 };

/* In bytes, or 0 for the default. The variable counts KiB unless it has a unit. */
static inline size_t smm_openmp_stack_bytes(void) {
    static const char units[] = "bkmg";
    const char *text = getenv("OMP_STACKSIZE");
    if (!text) text = getenv("GOMP_STACKSIZE");
    if (!text) return 0;
    char *end;
    size_t count = strtoull(text, &end, 10);
    end += strspn(end, " \t");
    const char *unit = strchr(units, *end ? tolower((unsigned char)*end) : 'k');
    int shift = unit ? 10 * (int)(unit - units) : 0;
    return count > SIZE_MAX >> shift ? SIZE_MAX : count << shift;
}

static inline void *smm_wait_at_gate(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* The size of a team, from 1 to `wanted`, that takes at most half of the threads that can be
 * started now. The other half is a margin for memory, and for threads that are slow to end. */
static inline int smm_affordable_team(int wanted) {
    if (wanted > SMM_MOST_THREADS) wanted = SMM_MOST_THREADS;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return 1;
    size_t stack = smm_openmp_stack_bytes();
    if (stack) pthread_attr_setstacksize(&attributes, stack);

    pthread_t threads[2 * SMM_MOST_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    int started = 0;
    pthread_mutex_lock(&gate);
    while (started < 2 * (wanted - 1) &&
           pthread_create(&threads[started], &attributes, smm_wait_at_gate, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
    return 1 + started / 2;
}

#endif
