/* Right ways to compute a product, to show what rounding can do to these very inputs.
 *
 * Rounding has patterns too: adders that truncate shrink a sum, a narrow one stalls on terms of one
 * sign, and a narrowed input errs alike along its row. So a pattern counts against D only if no
 * control shows it as strongly. */
#ifndef SOFTMMA_CONTROLS_H
#define SOFTMMA_CONTROLS_H

#include "window.h"

/* A sum as software would write it. Zero bits leave values as they are. */
typedef struct loop {
    int a_bits, b_bits; /* significant bits of the inputs */
    int c_bits, product_bits;
    int sum_bits;
    double least_normal; /* of the sum's format, below which it has fewer bits */
    bool rounds_terms;   /* each step's, before they are added to the sum */
    bool truncates;      /* the inputs if it narrows them, and else each term and the sum */
    int64_t step;        /* terms for each rounding of the sum */
    int64_t slice;       /* terms for each chain, or 0 for all; the chains are added exactly */
} loop;

typedef struct control {
    const arithmetic *arithmetic; /* from the catalogue, or else: */
    loop loop;
    int chains;       /* into which the arithmetic's k is split, or 0 */
    bool is_reversed; /* over k */
    bool adds_c_last; /* instead of starting from it */
    bool is_exact; /* it stands for no other order, so D must be nearer to it than to the truth */
    struct control *next;
} control;

/* Those that could have given the window's D from `inputs`. */
softmma_status list_controls(session *s, control **list, const search *x, const reading *inputs,
                             const window *w);

/* The outputs of every control in turn, `w->count` for each. */
typedef struct control_outputs {
    int count;
    double *values;
} control_outputs;

softmma_status run_controls(session *s, control_outputs *outputs, const control *list,
                            const window *w);

/* Takes from the list, and from its outputs, those that cannot have given the window's D. */
void drop_unlike_controls(control **list, control_outputs *outputs, const window *w);

#endif
