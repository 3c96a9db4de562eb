/* Choosing a tensor by name, in one pass over a file's names. */
#ifndef SOFTMMA_NAMES_H
#define SOFTMMA_NAMES_H

#include "cli/support/report.h"

#include <stdbool.h>

enum { NAMES_SHOWN = 20, SHOWN_BYTES = 200 };

/* A file's text, cut to a length and without control characters, so that a terminal only shows it.
 */
typedef struct shown {
    char text[SHOWN_BYTES];
} shown;

shown show_safely(const char *text);

/* Start from the first two, and zeros. */
typedef struct name_search {
    const char *path, *wanted; /* with no name, a file's only tensor is wanted */
    int64_t count;
    bool found;
    struct near_name {
        shown name;
        int distance;
    } nearest[NAMES_SHOWN];
} name_search;

/* Whether it may be the one to read. */
bool name_search_offer(name_search *search, const char *name);

/* Fails, and lists the nearest names, unless the latest that was accepted is the one. */
exit_status name_search_end(const name_search *search);

#endif
