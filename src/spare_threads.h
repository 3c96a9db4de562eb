/* How many threads the process may still start. OpenMP's runtimes and OpenBLAS end the process when
 * they cannot start one, so the way to find out is to start some first. */
#ifndef SMM_SPARE_THREADS_H
#define SMM_SPARE_THREADS_H

/* The size of a team, from 1 to `wanted`, that takes at most half of the threads that can be
 * started now. The other half is a margin for memory, and for threads that are slow to end. */
int smm_affordable_team(int wanted);

#endif
