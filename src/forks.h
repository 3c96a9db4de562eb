/* Whether this process is a child of fork, in which OpenMP waits for ever for its parent's threads.
 */
#ifndef SMM_FORKS_H
#define SMM_FORKS_H

#include <stdbool.h>

/* Also if the library was loaded only after the fork. */
bool smm_is_forked(void);

#endif
