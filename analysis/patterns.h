/* The shapes that bugs give to a residual. */
#ifndef SOFTMMA_PATTERNS_H
#define SOFTMMA_PATTERNS_H

#include "terms.h"

/* Of two that fit alike, the earlier is the likelier. */
typedef enum pattern_kind {
    PATTERN_FACTOR,    /* a multiple of A B */
    PATTERN_C,         /* of C */
    PATTERN_NEGATIVES, /* of the outputs that are below zero */
    PATTERN_BIAS,      /* of 1 */
    PATTERN_TERMS,     /* of the terms of some k */
    PATTERN_SWAP,      /* of the change from pairing two k crosswise */
    PATTERN_COLUMN_BIASES,
    PATTERN_ROW_BIASES,
    PATTERN_COLUMN_FACTORS,
    PATTERN_ROW_FACTORS,
    PATTERN_KINDS
} pattern_kind;

static inline bool is_by_row(pattern_kind kind) {
    return kind == PATTERN_ROW_BIASES || kind == PATTERN_ROW_FACTORS;
}
static inline bool is_by_column(pattern_kind kind) {
    return kind == PATTERN_COLUMN_BIASES || kind == PATTERN_COLUMN_FACTORS;
}
static inline bool is_by_line(pattern_kind kind) {
    return is_by_row(kind) || is_by_column(kind);
}
static inline bool is_bias(pattern_kind kind) {
    return kind == PATTERN_BIAS || kind == PATTERN_ROW_BIASES || kind == PATTERN_COLUMN_BIASES;
}

typedef struct pattern {
    pattern_kind kind;
    k_set k;                      /* of the terms; a swap is of its first and last */
    double multiple, uncertainty; /* unless each row or column has its own */

    /* The logarithm of how much likelier the residual is with the pattern, less what choosing its
     * k and its multiples gains by chance. Rounding reaches e with a probability of about e^-e. */
    double evidence;
    double effect;   /* its root mean square, in units of the outputs' scales */
    double strength; /* its power over that of the errors that it leaves */
    double share;    /* of the residual's power */
    double noise;    /* the visible level of what it leaves */
} pattern;

/* What a pattern that needs no k is a multiple of, at an output with this value and C. */
double shape_of(pattern_kind kind, double value, double c);

/* `left` gets what the pattern leaves of `r`. */
pattern fit_pattern(pattern_kind kind, const residual *r, const window *w, term_sums *scratch,
                    residual *left);

#endif
