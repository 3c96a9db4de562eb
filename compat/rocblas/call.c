#include "call.h"

#include "../stream.h"
#include <string.h>

softmma_format smm_datatype_format(rocblas_datatype type) {
    switch (type) {
    case rocblas_datatype_f16_r: return SOFTMMA_F16;
    case rocblas_datatype_bf16_r: return SOFTMMA_BF16;
    case rocblas_datatype_f32_r:
    case rocblas_datatype_f32_c: return SOFTMMA_F32;
    case rocblas_datatype_f64_r:
    case rocblas_datatype_f64_c: return SOFTMMA_F64;
    case rocblas_datatype_i8_r: return SOFTMMA_I8;
    case rocblas_datatype_i32_r: return SOFTMMA_I32;
    default: return SOFTMMA_NO_FORMAT;
    }
}

bool smm_datatype_is_complex(rocblas_datatype type) {
    return type == rocblas_datatype_f32_c || type == rocblas_datatype_f64_c;
}

int smm_datatype_bytes(rocblas_datatype type) {
    int bytes = softmma_format_describe(smm_datatype_format(type))->bytes;
    return smm_datatype_is_complex(type) ? 2 * bytes : bytes;
}

/* Part 0 is the real one. A scalar of an unknown type reads as 0, and is refused later. */
static double scalar_part(smm_scalar scalar, int part) {
    softmma_format format = smm_datatype_format(scalar.type);
    if (!format || (part && !smm_datatype_is_complex(scalar.type))) return 0;
    int bytes = softmma_format_describe(format)->bytes;
    uint64_t bits = 0;
    memcpy(&bits, (const char *)scalar.value + part * bytes, bytes);
    return softmma_decode(format, bits);
}

double smm_scalar_real(smm_scalar scalar) {
    return scalar_part(scalar, 0);
}

bool smm_scalar_is(smm_scalar scalar, double value) {
    return scalar_part(scalar, 0) == value && scalar_part(scalar, 1) == 0;
}

void *smm_item(const smm_call *call, const smm_array *array, int64_t index) {
    if (!array->data) return NULL;
    if (call->has_lists) return ((void *const *)array->data)[index];
    return (char *)array->data + index * array->stride * smm_datatype_bytes(array->type);
}

bool smm_routine_has(const smm_call *call, const void *field) {
    for (const smm_parameter *p = call->routine->parameters; p->kind; p++)
        if (smm_field(call, p) == field) return true;
    return false;
}

static bool has_legal_mode(const smm_call *call, const smm_parameter *p) {
    if (p->kind > SMM_OPERATION_NC) return true;
    int mode = *(const int *)smm_field(call, p);
    switch (p->kind) {
    case SMM_SIDE: return mode == rocblas_side_left || mode == rocblas_side_right;
    case SMM_FILL: return mode == rocblas_fill_upper || mode == rocblas_fill_lower;
    case SMM_DIAGONAL: return mode == rocblas_diagonal_non_unit || mode == rocblas_diagonal_unit;
    default:
        return mode == rocblas_operation_none ||
               (mode == rocblas_operation_transpose && p->kind != SMM_OPERATION_NC) ||
               (mode == rocblas_operation_conjugate_transpose && p->kind != SMM_OPERATION_NT);
    }
}

/* Only level 2 refuses an increment or a leading dimension of 0 as such. */
static bool has_legal_size(const smm_call *call, const smm_parameter *p) {
    if (p->kind == SMM_SIZE) return *(const int64_t *)smm_field(call, p) >= 0;
    if (p->kind != SMM_VECTOR && p->kind != SMM_MATRIX) return true;
    const smm_array *array = smm_field(call, p);
    if (array->ld == 0 && call->routine->level == 2) return false;
    return p->kind == SMM_VECTOR || array->ld >= array->least_ld;
}

static rocblas_status check_shape(const smm_call *call) {
    for (const smm_parameter *p = call->routine->parameters; p->kind; p++)
        if (!has_legal_mode(call, p)) return rocblas_status_invalid_value;
    for (const smm_parameter *p = call->routine->parameters; p->kind; p++)
        if (!has_legal_size(call, p)) return rocblas_status_invalid_size;
    if (call->batch_count < 0) return rocblas_status_invalid_size;
    bool is_empty = !call->batch_count || !call->n || (!call->m && smm_routine_has(call, &call->m));
    return is_empty ? rocblas_status_success : rocblas_status_continue;
}

rocblas_status smm_rocblas_call(smm_call *call) {
    rocblas_handle handle = call->handle;
    if (!handle) return rocblas_status_invalid_handle;
    if (handle->in_size_query) return rocblas_status_size_unchanged;
    if (call->routine->level > 1) SMM_CONTINUE(check_shape(call));
    if (!smm_compat_may_use(SMM_ROCBLAS, handle->stream)) return rocblas_status_not_implemented;

    if (handle->start) (void)hipEventRecord(handle->start, handle->stream);
    rocblas_status status = call->routine->run(call);
    if (status == rocblas_status_success) smm_note_work(call);
    if (handle->stop) (void)hipEventRecord(handle->stop, handle->stream);
    return status;
}
