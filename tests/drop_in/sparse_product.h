/* A hipSPARSELt product with all its descriptors. */
#ifndef SOFTMMA_TEST_SPARSE_PRODUCT_H
#define SOFTMMA_TEST_SPARSE_PRODUCT_H

#include "arrays.h"

#include <hipsparselt/hipsparselt.h>

/* A batch of matrices of `rows` by `cols`, once they are transposed if they are to be. */
typedef struct sparse_operand {
    softmma_format format;
    bool transposed, by_rows, shared; /* if shared, one matrix serves the whole batch */
    int64_t padding;

    /* Set by describe_product. */
    int64_t rows, cols, ld, stride;
    hipsparseLtMatDescriptor_t descriptor;
} sparse_operand;

typedef struct sparse_product {
    int64_t m, n, k;
    int batches;
    bool b_is_sparse;
    sparse_operand a, b, c, d;

    hipsparseLtHandle_t handle;
    hipsparseLtMatmulDescriptor_t matmul;
    hipsparseLtMatmulAlgSelection_t selection;
    hipsparseLtMatmulPlan_t plan;
} sparse_product;

/* One column-major product with a sparse A. It lasts until the test ends. */
sparse_product *new_product(softmma_format input, softmma_format output, int64_t m, int64_t n,
                            int64_t k);

/* Makes the descriptors, and then the plan. Attributes are set between the two. */
void describe_product(sparse_product *p);
void plan_product(sparse_product *p);

#define SET_ATTRIBUTE(p, name, type, value)                                                        \
    hipsparseLtMatmulDescSetAttribute(&(p)->handle, &(p)->matmul, name, &(type){value},            \
                                      sizeof(type))

hipDataType hip_type(softmma_format format);
int64_t place_in(const sparse_operand *x, int batch, int64_t i, int64_t j);

/* The compressed form of the sparse factor, as bytes. */
array compress(const sparse_product *p, array dense);

#endif
