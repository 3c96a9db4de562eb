/* The routines that OpenBLAS computes. Fortran's BLAS takes rocBLAS's arguments in the same order,
 * all by reference, so one loop over a routine's parameters passes any of them on. */
#include "../arch.h"
#include "call.h"
#include "src/native/openblas.h"

#include <limits.h>
#include <string.h>

enum { MAX_ARGUMENTS = 14 };

typedef struct arguments {
    const void *list[MAX_ARGUMENTS];
    int integers[MAX_ARGUMENTS];
    int count;
    bool overflowed;
} arguments;

/* Passes a whole list, since the caller pops the stack and a routine ignores what it lacks. */
typedef const void *argument;
#define CALL_FORTRAN(result, function, x)                                                          \
    ((result (*)(argument, argument, argument, argument, argument, argument, argument, argument,   \
                 argument, argument, argument, argument, argument, argument))(function))(          \
        (x)[0], (x)[1], (x)[2], (x)[3], (x)[4], (x)[5], (x)[6], (x)[7], (x)[8], (x)[9], (x)[10],   \
        (x)[11], (x)[12], (x)[13])

static void add(arguments *args, const void *pointer) {
    args->list[args->count++] = pointer;
}

static void add_integer(arguments *args, int64_t value) {
    args->overflowed |= value != (int)value;
    args->integers[args->count] = (int)value;
    add(args, &args->integers[args->count]);
}

static const char *letter(int mode) {
    switch (mode) {
    case rocblas_operation_transpose: return "T";
    case rocblas_operation_conjugate_transpose: return "C";
    case rocblas_fill_upper:
    case rocblas_diagonal_unit: return "U";
    case rocblas_fill_lower:
    case rocblas_side_left: return "L";
    case rocblas_side_right: return "R";
    default: return "N";
    }
}

static void add_parameter(arguments *args, const smm_call *call, const smm_parameter *p,
                          int64_t item) {
    static const rocblas_double_complex zero;
    const void *field = smm_field(call, p);
    if (p->kind < SMM_SIZE) {
        add(args, letter(*(const int *)field));
    } else if (p->kind == SMM_SIZE) {
        add_integer(args, *(const int64_t *)field);
    } else if (p->kind == SMM_SCALAR) {
        const smm_scalar *scalar = field;
        add(args, scalar->value ? scalar->value : &zero);
    } else {
        const smm_array *array = field;
        add(args, smm_item(call, array, item));
        if (p->kind == SMM_VECTOR) add_integer(args, array->ld);
        if (p->kind == SMM_MATRIX) add_integer(args, array->ld ? array->ld : 1);
    }
}

static void list_arguments(arguments *args, const smm_call *call, int64_t item) {
    *args = (arguments){0};
    for (const smm_parameter *p = call->routine->parameters; p->kind; p++)
        add_parameter(args, call, p, item);
    /* After the arguments, Fortran expects the length of each string among them. */
    while (args->count < MAX_ARGUMENTS)
        add(args, (const void *)1);
}

/* Fails before anything is written. */
static rocblas_status prepare(const smm_call *call) {
    smm_routine *routine = call->routine;
    if (!routine->fortran_function)
        routine->fortran_function = smm_openblas_symbol(routine->fortran_name);
    if ((!routine->fortran_function || routine->level != 1) && !smm_openblas_has_room(1)) {
        smm_compat_complain(SMM_ROCBLAS, "the limit on memory leaves OpenBLAS's %s too little",
                            routine->fortran_name);
        return rocblas_status_memory_error;
    }
    if (!routine->fortran_function) {
        smm_compat_complain(SMM_ROCBLAS, "this routine needs OpenBLAS's %s, which is missing",
                            routine->fortran_name);
        return rocblas_status_excluded_from_build;
    }
    arguments args;
    list_arguments(&args, call, 0);
    if (!args.overflowed) return rocblas_status_continue;
    smm_compat_complain(SMM_ROCBLAS, "OpenBLAS's %s takes sizes and steps below 2^31 only",
                        routine->fortran_name);
    return rocblas_status_invalid_size;
}

static void keep_result(const smm_call *call, const arguments *args, void *result) {
    void *function = call->routine->fortran_function;
    bool is_double = smm_datatype_format(call->x.type) == SOFTMMA_F64;
    bool is_complex = smm_datatype_is_complex(call->y.type);
    if (call->result.is_index && call->result.bytes == sizeof(int64_t))
        *(int64_t *)result = CALL_FORTRAN(int, function, args->list);
    else if (call->result.is_index)
        *(int *)result = CALL_FORTRAN(int, function, args->list);
    else if (is_complex && is_double)
        *(double _Complex *)result = CALL_FORTRAN(double _Complex, function, args->list);
    else if (is_complex)
        *(float _Complex *)result = CALL_FORTRAN(float _Complex, function, args->list);
    else if (is_double)
        *(double *)result = CALL_FORTRAN(double, function, args->list);
    else
        *(float *)result = CALL_FORTRAN(float, function, args->list);
}

static void forward_item(const smm_call *call, int64_t item) {
    arguments args;
    list_arguments(&args, call, item);
    if (call->result.values)
        keep_result(call, &args, (char *)call->result.values + item * call->result.bytes);
    else
        CALL_FORTRAN(void, call->routine->fortran_function, args.list);
}

static rocblas_status forward_batch(const smm_call *call) {
    SMM_CONTINUE(prepare(call));
    for (int64_t item = 0; item < call->batch_count; item++)
        forward_item(call, item);
    return rocblas_status_success;
}

/* For routines whose Fortran form works in place: each m x n item of `from` is first copied to
 * `to`, unless `from` is NULL. */
static rocblas_status copy_and_forward(const smm_call *call, const smm_array *from,
                                       const smm_array *to) {
    SMM_CONTINUE(prepare(call));
    int64_t bytes = smm_datatype_bytes(to->type);
    for (int64_t item = 0; item < call->batch_count; item++) {
        char *source = from ? smm_item(call, from, item) : NULL, *target = smm_item(call, to, item);
        for (int64_t j = 0; source && source != target && j < call->n; j++)
            memmove(target + j * to->ld * bytes, source + j * from->ld * bytes, call->m * bytes);
        forward_item(call, item);
    }
    return rocblas_status_success;
}

static bool lacks_pointer(const smm_call *call, const smm_parameter *p, bool reads_inputs) {
    if (p->kind == SMM_SCALAR)
        return reads_inputs && !((const smm_scalar *)smm_field(call, p))->value;
    if (p->kind < SMM_VECTOR) return false;
    return (reads_inputs || p->is_written) && !((const smm_array *)smm_field(call, p))->data;
}

static rocblas_status require_pointers(const smm_call *call, bool reads_inputs) {
    for (const smm_parameter *p = call->routine->parameters; p->kind; p++)
        if (lacks_pointer(call, p, reads_inputs)) return rocblas_status_invalid_pointer;
    return rocblas_status_continue;
}

/* With alpha = 0, or a product over k = 0, the inputs are not read and may be NULL. */
static rocblas_status check_pointers(const smm_call *call) {
    bool has_alpha = smm_routine_has(call, &call->alpha),
         has_beta = smm_routine_has(call, &call->beta);
    bool has_no_terms = call->routine->level == 3 && !call->k && smm_routine_has(call, &call->k);
    if ((has_alpha && !has_no_terms && !call->alpha.value) || (has_beta && !call->beta.value))
        return rocblas_status_invalid_pointer;

    bool reads_inputs = !has_alpha || !(has_no_terms || smm_scalar_is(call->alpha, 0));
    bool only_adds = has_beta ? smm_scalar_is(call->beta, 1) : call->routine->level < 3;
    if (!reads_inputs && only_adds) return rocblas_status_success;
    return require_pointers(call, reads_inputs);
}

/* At level 1 a negative size is no error, only nothing to do. */
rocblas_status smm_run_forward(smm_call *call) {
    if (call->batch_count <= 0 || (call->n <= 0 && smm_routine_has(call, &call->n)))
        return rocblas_status_success;
    SMM_CONTINUE(check_pointers(call));
    return forward_batch(call);
}

rocblas_status smm_run_scal(smm_call *call) {
    if (call->batch_count <= 0 || call->n <= 0 || call->x.ld <= 0) return rocblas_status_success;
    if (call->alpha.value && smm_scalar_is(call->alpha, 1)) return rocblas_status_success;
    SMM_CONTINUE(require_pointers(call, true));
    return forward_batch(call);
}

static rocblas_status run_with_results(const smm_call *call, bool is_empty) {
    if (!call->result.values) return rocblas_status_invalid_pointer;
    if (call->batch_count <= 0) return rocblas_status_success;
    if (is_empty) {
        memset(call->result.values, 0, call->batch_count * call->result.bytes);
        return rocblas_status_success;
    }
    SMM_CONTINUE(require_pointers(call, true));
    return forward_batch(call);
}

rocblas_status smm_run_dot(smm_call *call) {
    return call->batch_count <= 0 ? rocblas_status_success : run_with_results(call, call->n <= 0);
}

rocblas_status smm_run_reduce(smm_call *call) {
    return run_with_results(call, call->n <= 0 || call->x.ld <= 0);
}

#define PARAMETER(kind, field) {kind, offsetof(smm_call, field)}

/* Before 0.3.26, OpenBLAS's Cooper Lake scasum misreads the end of a contiguous vector. The sum is
 * also that of twice as many real numbers. */
rocblas_status smm_run_scasum(smm_call *call) {
    static smm_routine sasum = {"sasum_", .level = 1,
                                .parameters = {PARAMETER(SMM_SIZE, n), PARAMETER(SMM_VECTOR, x)}};
    if (call->x.ld == 1 && call->n > 0 && call->n <= INT_MAX) {
        call->routine = &sasum;
        call->n *= 2;
    }
    return smm_run_reduce(call);
}

/* rocBLAS's trmm writes a separate C. Fortran's gets that as its B. */
rocblas_status smm_run_trmm(smm_call *call) {
    SMM_CONTINUE(check_pointers(call));
    if (call->b.data == call->c.data && call->b.ld != call->c.ld)
        return rocblas_status_invalid_value;
    smm_array b = call->b;
    call->b = call->c;
    return copy_and_forward(call, smm_scalar_is(call->alpha, 0) ? NULL : &b, &call->c);
}

#define GEMM_PARAMETERS                                                                            \
    {PARAMETER(SMM_OPERATION, trans_a),                                                            \
     PARAMETER(SMM_OPERATION, trans_b),                                                            \
     PARAMETER(SMM_SIZE, m),                                                                       \
     PARAMETER(SMM_SIZE, n),                                                                       \
     PARAMETER(SMM_SIZE, k),                                                                       \
     PARAMETER(SMM_SCALAR, alpha),                                                                 \
     PARAMETER(SMM_MATRIX, a),                                                                     \
     PARAMETER(SMM_MATRIX, b),                                                                     \
     PARAMETER(SMM_SCALAR, beta),                                                                  \
     PARAMETER(SMM_MATRIX, d)}

rocblas_status smm_complex_gemm(const smm_call *given) {
    static smm_routine cgemm = {"cgemm_", .parameters = GEMM_PARAMETERS};
    static smm_routine zgemm = {"zgemm_", .parameters = GEMM_PARAMETERS};
    smm_call call = *given;
    call.routine = call.compute_type == rocblas_datatype_f32_c ? &cgemm : &zgemm;
    return copy_and_forward(&call, smm_scalar_is(call.beta, 0) ? NULL : &call.c, &call.d);
}
