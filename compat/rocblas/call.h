/* A call of any BLAS routine, in any of its forms. Each generated entry point fills one in. */
#ifndef SMM_ROCBLAS_CALL_H
#define SMM_ROCBLAS_CALL_H

#include "handle.h"

#include <softmma/format.h>

typedef struct smm_scalar {
    const void *value;
    rocblas_datatype type;
} smm_scalar;

typedef struct smm_array {
    const void *data;
    rocblas_datatype type;
    int64_t ld; /* of a vector, its increment */
    int64_t least_ld;
    int64_t stride;
} smm_array;

typedef struct smm_routine smm_routine;

/* Fields that the routine lacks are zero. */
typedef struct smm_call {
    smm_routine *routine;
    rocblas_handle handle;
    bool has_lists; /* an array's data is a list of pointers, one for each of the batch */
    int side, uplo, diag, trans_a, trans_b;
    int64_t m, n, k, kl, ku, batch_count;
    smm_scalar alpha, beta, cosine, sine;
    smm_array a, b, c, d, x, y, param;
    struct {
        void *values;
        size_t bytes; /* of each */
        bool is_index;
    } result;
    rocblas_datatype compute_type;
    rocblas_gemm_algo algo;
    int32_t solution_index;
    uint32_t flags;
    const char *name;   /* of the entry point */
    const void *caller; /* and where the program called it from */
} smm_call;

typedef enum smm_kind {
    SMM_SIDE = 1,
    SMM_FILL,
    SMM_DIAGONAL,
    SMM_OPERATION,
    SMM_OPERATION_NT, /* none or transpose */
    SMM_OPERATION_NC, /* none or conjugate transpose */
    SMM_SIZE,
    SMM_SCALAR,
    SMM_VECTOR,
    SMM_MATRIX,
    SMM_PACKED /* an array with no increment or leading dimension */
} smm_kind;

typedef struct smm_parameter {
    smm_kind kind;
    size_t offset; /* of its field in smm_call */
    bool is_written;
} smm_parameter;

typedef rocblas_status smm_runner(smm_call *call);

enum { SMM_MAX_PARAMETERS = 12 };

struct smm_routine {
    const char *fortran_name;
    int level;
    smm_runner *run;
    smm_parameter parameters[SMM_MAX_PARAMETERS]; /* a kind of 0 ends them */
    _Atomic(void *) fortran_function;             /* once it has been looked up */
};

/* Checks what upstream checks before it looks at a pointer, and then calls the runner. */
rocblas_status smm_rocblas_call(smm_call *call);

/* At levels 2 and 3 a runner gets only calls that have outputs. */
smm_runner smm_run_forward, smm_run_scal, smm_run_dot, smm_run_reduce, smm_run_scasum, smm_run_trmm;
smm_runner smm_run_gemm, smm_run_gemm_ex, smm_run_geam, smm_run_dgmm;

/* Tells the HIP runtime's checks of a call that has succeeded. */
void smm_note_work(const smm_call *call);

/* A checked complex GEMM, on OpenBLAS. C is first copied to D. */
rocblas_status smm_complex_gemm(const smm_call *call);

static inline const void *smm_field(const smm_call *call, const smm_parameter *parameter) {
    return (const char *)call + parameter->offset;
}

bool smm_routine_has(const smm_call *call, const void *field);

/* Of a complex type, the format of its parts. SOFTMMA_NO_FORMAT if no routine takes the type. */
softmma_format smm_datatype_format(rocblas_datatype type);
int smm_datatype_bytes(rocblas_datatype type);
bool smm_datatype_is_complex(rocblas_datatype type);

double smm_scalar_real(smm_scalar scalar);
bool smm_scalar_is(smm_scalar scalar, double value);

/* One array of the batch; NULL if the caller gave none. */
void *smm_item(const smm_call *call, const smm_array *array, int64_t index);

/* Returns from the calling function unless `call` gives rocblas_status_continue. */
#define SMM_CONTINUE(call)                                                                         \
    do {                                                                                           \
        rocblas_status status_ = (call);                                                           \
        if (status_ != rocblas_status_continue) return status_;                                    \
    } while (0)

#endif
