#include "spare_threads.h"

#include <ctype.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

/* In bytes, or 0 for the default. The variable counts KiB unless it has a unit. */
static size_t openmp_stack_bytes(void) {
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

static void *wait_at_gate(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

int smm_affordable_team(int wanted) {
    if (wanted > MOST_THREADS) wanted = MOST_THREADS;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return 1;
    size_t stack = openmp_stack_bytes();
    if (stack) pthread_attr_setstacksize(&attributes, stack);

    pthread_t threads[2 * MOST_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    int started = 0;
    pthread_mutex_lock(&gate);
    while (started < 2 * (wanted - 1) &&
           pthread_create(&threads[started], &attributes, wait_at_gate, &gate) == 0)
        started++;
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&attributes);
    return 1 + started / 2;
}
