/* One line of progress on standard error. It appears only on a terminal, and only once the work
 * has taken half a second. Use it from one thread. */
#ifndef SOFTMMA_PROGRESS_H
#define SOFTMMA_PROGRESS_H

/* Starts the clock. `label` must last until the next start. */
void progress_start(const char *label);

/* A softmma_progress: shows the fraction done, ignores `user` and returns 0. */
int progress_show(void *user, double done);

/* Erases the line. Call it before printing anything else, and at the end. */
void progress_clear(void);

/* Seconds on a monotonic clock. */
double clock_seconds(void);

#endif
