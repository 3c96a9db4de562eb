/* Products with leading batch axes. The library has one axis, so the others only name positions. */
#ifndef SOFTMMA_BATCHES_H
#define SOFTMMA_BATCHES_H

#include <softmma/gemm.h>
#include <stdbool.h>

enum { MAX_AXES = 16 };

/* A number for each axis: the extents of an array, or an index into one. */
typedef struct axes {
    int count;
    int64_t at[MAX_AXES];
} axes;

/* The product of the extents. */
int64_t size_of_shape(axes shape);

/* The index of the element at `place`, in C order. */
axes index_in(axes shape, int64_t place);

/* The batch's index, and then the row and the column. */
axes index_of_element(axes batch, softmma_position element);

typedef struct spelling {
    char text[MAX_AXES * sizeof "-9223372036854775808 x "];
} spelling;

/* As "3,5" and as "4 x 6". */
spelling spell_index(axes index);
spelling spell_shape(axes shape);

/* How many matrices a view of a batch has of its own: one, if that serves them all. */
static inline int64_t matrices_in(softmma_matrix x, int64_t batch) {
    return x.batch_stride ? batch : 1;
}

/* One matrix of a batch, and one product. */
softmma_matrix matrix_at(softmma_matrix x, int64_t place);
softmma_gemm_desc product_at(const softmma_gemm_desc *batch, int64_t place);

/* Makes one tall product of a batch that shares its B, if the other matrices lie one after another.
 * Otherwise it changes nothing, and is false. */
bool stack_rows(softmma_gemm_desc *batch);

#endif
