/* Finds the arithmetics that explain captured cases. It reads an instruction's formats and k, and
 * never its architecture or its own arithmetic. */
#ifndef SOFTMMA_FIT_H
#define SOFTMMA_FIT_H

#include "builtins.h"
#include "open.h"

#include <stdio.h>

/* Kinds of case that one arithmetic explains, or comes nearest to. */
typedef struct fit_pool {
    fit_kind **kinds;
    int kind_count;
    softmma_arithmetic x; /* with the most products of any of the kinds */
    const builtin *known; /* that x equals, or NULL */

    /* By the library's reference. */
    int64_t cases, misses, saturating_misses;
    const fit_case *counterexample; /* the shortest, or NULL */
    uint64_t counterexample_result;

    open_constant open[FIT_CONSTANTS]; /* only if there are no misses */
    int open_count;
} fit_pool;

typedef struct fit_result {
    fit_kind **kinds; /* what vendors' libraries use comes first */
    int kind_count;
    fit_pool *pools;
    int pool_count;
    int64_t cases, misses;
} fit_result;

typedef enum fit_depth {
    FIT_THOROUGH,
    FIT_BRIEF /* gives up sooner, and does not look for open constants */
} fit_depth;

/* The input has a case at least. The result lasts until the session ends. */
softmma_status fit_run(session *s, fit_input *input, fit_depth depth, fit_result *result);

/* Writes the arithmetic file. A pool that has misses is marked as no fit. */
softmma_status fit_write_file(session *s, FILE *file, const fit_result *result);

/* Says in lines that begin with `lead` what the pool was fitted to, and what is open. */
void fit_print_kinds(FILE *file, const char *lead, const fit_pool *pool);
void fit_print_open(FILE *file, const char *lead, const fit_pool *pool);

/* Says in words what the pool's arithmetic does. */
void fit_print_words(FILE *file, const char *lead, const fit_pool *pool);

#endif
