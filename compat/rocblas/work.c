/* A finished call, as the work that it would be on its handle's stream. */
#include "../hip/runtime/libraries.h"
#include "call.h"

static smm_box box_of(const smm_call *call, const smm_array *x, int64_t item, int64_t rows,
                      int64_t cols) {
    int64_t bytes = smm_datatype_bytes(x->type);
    return (smm_box){.start = smm_item(call, x, item),
                     .width = rows * bytes,
                     .rows = cols,
                     .pitch = x->ld * bytes,
                     .planes = call->has_lists ? 1 : call->batch_count,
                     .plane_stride = x->stride * bytes};
}

static smm_box factor_of(const smm_call *call, const smm_array *x, int64_t item, int operation,
                         int64_t rows, int64_t cols) {
    return operation == rocblas_operation_none ? box_of(call, x, item, rows, cols)
                                               : box_of(call, x, item, cols, rows);
}

/* The runner has taken away the inputs that it did not read. */
static void describe_gemm(smm_library_work *work, const smm_call *call, int64_t item) {
    if (!call->d.data || call->flags & rocblas_gemm_flags_check_solution_index) return;
    work->inputs[0] = factor_of(call, &call->a, item, call->trans_a, call->m, call->k);
    work->inputs[1] = factor_of(call, &call->b, item, call->trans_b, call->k, call->n);
    work->inputs[2] = box_of(call, &call->c, item, call->m, call->n);
    work->outputs[0] = box_of(call, &call->d, item, call->m, call->n);
}

/* Whatever the shape of an output, its first element is written. */
static void describe_other(smm_library_work *work, const smm_call *call, int64_t item) {
    smm_box *output = work->outputs;
    for (const smm_parameter *p = call->routine->parameters; p->kind; p++)
        if (p->is_written) *output++ = box_of(call, smm_field(call, p), item, 1, 1);
}

/* rotg and rotmg, which have no size, give numbers too. */
static bool gives_numbers(const smm_call *call) {
    return call->result.values || !smm_routine_has(call, &call->n);
}

void smm_note_work(const smm_call *call) {
    if (call->batch_count <= 0) return;
    smm_runner *run = call->routine->run;
    bool is_empty = call->n <= 0 && smm_routine_has(call, &call->n);
    for (int64_t item = 0; item < (call->has_lists ? call->batch_count : 1); item++) {
        smm_library_work work = {call->name, call->caller, call->handle->stream};
        work.holds_host =
            gives_numbers(call) && call->handle->pointer_mode == rocblas_pointer_mode_host;
        if (call->result.values)
            work.outputs[0] = smm_box_of_bytes(call->result.values,
                                               item ? 0 : call->batch_count * call->result.bytes);
        else if (run == smm_run_gemm || run == smm_run_gemm_ex)
            describe_gemm(&work, call, item);
        else if (!is_empty)
            describe_other(&work, call, item);
        softmma_hip_note_work(&work);
    }
}
