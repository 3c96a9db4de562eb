#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double FIRST_DELAY = 0.5, INTERVAL = 0.1;

static struct {
    const char *label;
    bool on_terminal, visible;
    double started, due;
} line;

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_start(const char *label) {
    line.label = label;
    line.on_terminal = isatty(STDERR_FILENO);
    line.started = clock_seconds();
    line.due = line.started + FIRST_DELAY;
}

int progress_show(void *user, double done) {
    (void)user;
    if (!line.on_terminal || done <= 0) return 0;
    double now = clock_seconds();
    if (now < line.due) return 0;
    fprintf(stderr, "\r%s: %3.0f%%, %.0f s left\033[K", line.label, 100 * done,
            (now - line.started) * (1 - done) / done);
    line.visible = true;
    line.due = now + INTERVAL;
    return 0;
}

void progress_clear(void) {
    if (line.visible) fputs("\r\033[K", stderr);
    line.visible = false;
}
