/* The host's threads. OpenMP's cannot be used after a fork, and a launch need not wait for all of
 * them to wake, so the executor keeps its own. */
#ifndef SMX_THREADS_H
#define SMX_THREADS_H

#include <stdint.h>

/* Calls `work` on this thread, and on up to `most` - 1 others that become free before it returns
 * there. Returns when all the calls have. OpenMP's thread count is the limit. */
void smx_share_work(void (*work)(void *), void *job, uint64_t most);

#endif
