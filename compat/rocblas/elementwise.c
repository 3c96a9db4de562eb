/* geam and dgmm, which BLAS lacks. Each output depends on one element of each input. */
#include "call.h"

#include <complex.h>

/* Element (i, j) of an input is at i * row_step + j * col_step. NULL data stands for zeros. */
typedef struct input {
    const void *data;
    int64_t row_step, col_step;
    bool conjugated;
} input;

typedef void item_function(const smm_call *call, input x, input y, void *c);

/* NOLINTBEGIN(bugprone-macro-parentheses): T cannot have them */
#define DEFINE_FOR_TYPE(prefix, T, conjugate)                                                      \
    static T prefix##_at(input x, int64_t i, int64_t j) {                                          \
        T value = ((const T *)x.data)[i * x.row_step + j * x.col_step];                            \
        return x.conjugated ? conjugate(value) : value;                                            \
    }                                                                                              \
    static void prefix##_geam(const smm_call *call, input a, input b, void *c) {                   \
        T alpha = *(const T *)call->alpha.value, beta = *(const T *)call->beta.value;              \
        for (int64_t j = 0; j < call->n; j++)                                                      \
            for (int64_t i = 0; i < call->m; i++)                                                  \
                ((T *)c)[i + j * call->c.ld] = (a.data ? alpha * prefix##_at(a, i, j) : 0) +       \
                                               (b.data ? beta * prefix##_at(b, i, j) : 0);         \
    }                                                                                              \
    static void prefix##_dgmm(const smm_call *call, input a, input x, void *c) {                   \
        for (int64_t j = 0; j < call->n; j++)                                                      \
            for (int64_t i = 0; i < call->m; i++)                                                  \
                ((T *)c)[i + j * call->c.ld] = prefix##_at(a, i, j) * prefix##_at(x, i, j);        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_FOR_TYPE(s, float, +)
DEFINE_FOR_TYPE(d, double, +)
DEFINE_FOR_TYPE(c, float complex, conjf)
DEFINE_FOR_TYPE(z, double complex, conj)

static item_function *for_type(rocblas_datatype type, item_function *s, item_function *d,
                               item_function *c, item_function *z) {
    if (smm_datatype_is_complex(type)) return type == rocblas_datatype_f32_c ? c : z;
    return type == rocblas_datatype_f32_r ? s : d;
}

static input matrix_input(const void *data, int64_t ld, int operation) {
    if (operation == rocblas_operation_none) return (input){data, 1, ld};
    return (input){data, ld, 1, operation == rocblas_operation_conjugate_transpose};
}

static bool is_overwritten_early(const smm_array *x, int operation, const smm_array *c) {
    return x->data == c->data && (x->ld != c->ld || operation != rocblas_operation_none);
}

rocblas_status smm_run_geam(smm_call *call) {
    if (is_overwritten_early(&call->a, call->trans_a, &call->c) ||
        is_overwritten_early(&call->b, call->trans_b, &call->c))
        return rocblas_status_invalid_size;
    if (!call->c.data || !call->alpha.value || !call->beta.value)
        return rocblas_status_invalid_pointer;
    bool reads_a = !smm_scalar_is(call->alpha, 0), reads_b = !smm_scalar_is(call->beta, 0);
    if ((reads_a && !call->a.data) || (reads_b && !call->b.data))
        return rocblas_status_invalid_pointer;

    item_function *geam = for_type(call->c.type, s_geam, d_geam, c_geam, z_geam);
    for (int64_t item = 0; item < call->batch_count; item++) {
        const void *a = reads_a ? smm_item(call, &call->a, item) : NULL;
        const void *b = reads_b ? smm_item(call, &call->b, item) : NULL;
        geam(call, matrix_input(a, call->a.ld, call->trans_a),
             matrix_input(b, call->b.ld, call->trans_b), smm_item(call, &call->c, item));
    }
    return rocblas_status_success;
}

rocblas_status smm_run_dgmm(smm_call *call) {
    if (!call->a.data || !call->x.data || !call->c.data) return rocblas_status_invalid_pointer;
    bool scales_rows = call->side == rocblas_side_left;
    int64_t inc = call->x.ld, length = scales_rows ? call->m : call->n;
    int64_t first_byte = inc < 0 ? (1 - length) * inc * smm_datatype_bytes(call->x.type) : 0;

    item_function *dgmm = for_type(call->c.type, s_dgmm, d_dgmm, c_dgmm, z_dgmm);
    for (int64_t item = 0; item < call->batch_count; item++) {
        input x = {(char *)smm_item(call, &call->x, item) + first_byte, scales_rows ? inc : 0,
                   scales_rows ? 0 : inc};
        dgmm(call, (input){smm_item(call, &call->a, item), 1, call->a.ld}, x,
             smm_item(call, &call->c, item));
    }
    return rocblas_status_success;
}
