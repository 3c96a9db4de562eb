/* What reproduces a GPU's output, or why nothing does. */
#ifndef SOFTMMA_IDENTIFY_H
#define SOFTMMA_IDENTIFY_H

#include "diagnose.h"
#include "json.h"

#include <stdio.h>

/* The part of a batch that the sizes, counts and rows of an identification are about. */
typedef struct searched_batch {
    axes shape;      /* none for a single product */
    bool is_stacked; /* all of it, as one tall product */
    int64_t place;   /* or else this matrix */
} searched_batch;

typedef struct identification {
    int64_t m, n, k;
    diagnosis diagnosis;
    /* Of the product as given or, if the diagnosis has a mistake, of the mistaken one. */
    search search;
    candidate nearest; /* the first match, if there is one */
    int64_t equal;     /* outputs with its bits */
    /* For each match, or the nearest. NULL where the files as given would not reproduce it. */
    const char *commands[MAX_MATCHES];
    searched_batch batch;
} identification;

static inline int64_t outputs_of(const identification *found) {
    return found->m * found->n;
}

/* The product has A, B, the output in D and, if it accumulates, C. D is `d_rows` x `d_cols`, which
 * may be the transpose of the product's shape. `only` may be NULL. */
softmma_status identify_output(session *s, identification *found, const softmma_gemm_desc *product,
                               int64_t d_rows, int64_t d_cols, const softmma_arch *only);

/* Likewise for a batch, whose axes the session has. A match is of all its matrices. */
softmma_status identify_batch(session *s, identification *found, const softmma_gemm_desc *batch,
                              int64_t d_rows, int64_t d_cols, const softmma_arch *only);

/* The verdict, in words and as members of the open object. */
void diagnosis_print(FILE *file, const identification *found);
void diagnosis_write_json(json *out, const identification *found);

void identification_print(FILE *file, const identification *found);
void identification_write_json(FILE *file, const identification *found);

#endif
