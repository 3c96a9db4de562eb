/* What reproduces a GPU's output, or why nothing does. */
#ifndef SOFTMMA_IDENTIFY_H
#define SOFTMMA_IDENTIFY_H

#include "diagnose.h"

#include <stdio.h>

typedef struct identification {
    int64_t m, n, k;
    diagnosis diagnosis;
    /* Of the product as given or, if the diagnosis has a mistake, of the mistaken one. */
    search search;
    candidate nearest; /* the first match, if there is one */
    /* For each match, or the nearest. NULL where the files as given would not reproduce it. */
    const char *commands[MAX_MATCHES];
} identification;

/* The product has A, B, the output in D and, if it accumulates, C. D is `d_rows` x `d_cols`, which
 * may be the transpose of the product's shape. `only` may be NULL. */
softmma_status identify_output(session *s, identification *found, const softmma_gemm_desc *product,
                               int64_t d_rows, int64_t d_cols, const softmma_arch *only);

void identification_print(FILE *file, const identification *found);
void identification_write_json(FILE *file, const identification *found);

#endif
