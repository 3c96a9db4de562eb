#include "transfers.h"

#include "allocations.h"
#include "checks.h"
#include "fat_binaries.h"
#include "fresh.h"
#include "pending.h"
#include "strays.h"

hipMemcpy3DParms smm_copy_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                  size_t width, size_t height, hipMemcpyKind kind) {
    return (hipMemcpy3DParms){.srcPtr = {(void *)from, from_pitch, width, height},
                              .dstPtr = {to, to_pitch, width, height},
                              .extent = {width, height, 1},
                              .kind = kind};
}

hipMemcpy3DParms smm_copy_of_bytes(void *to, const void *from, size_t bytes, hipMemcpyKind kind) {
    return smm_copy_of_rows(to, bytes, from, bytes, bytes, 1, kind);
}

/* A pitch or a height of 0 means that there are no gaps. */
hipMemcpy3DParms smm_copy_of_driver(const HIP_MEMCPY3D *copy) {
    bool from_host = copy->srcMemoryType == hipMemoryTypeHost;
    bool to_host = copy->dstMemoryType == hipMemoryTypeHost;
    size_t width = copy->WidthInBytes, height = copy->Height;
    return (hipMemcpy3DParms){
        .srcArray = copy->srcMemoryType == hipMemoryTypeArray ? copy->srcArray : NULL,
        .srcPos = {copy->srcXInBytes, copy->srcY, copy->srcZ},
        .srcPtr = {from_host ? (void *)copy->srcHost : copy->srcDevice,
                   copy->srcPitch ? copy->srcPitch : copy->srcXInBytes + width, width,
                   copy->srcHeight ? copy->srcHeight : copy->srcY + height},
        .dstArray = copy->dstMemoryType == hipMemoryTypeArray ? copy->dstArray : NULL,
        .dstPos = {copy->dstXInBytes, copy->dstY, copy->dstZ},
        .dstPtr = {to_host ? copy->dstHost : copy->dstDevice,
                   copy->dstPitch ? copy->dstPitch : copy->dstXInBytes + width, width,
                   copy->dstHeight ? copy->dstHeight : copy->dstY + height},
        .extent = {width, height, copy->Depth},
        .kind = (hipMemcpyKind)(2 * !from_host + !to_host),
    };
}

HIP_MEMCPY3D smm_copy_for_driver(const hipMemcpy3DParms *copy) {
    bool from_host = copy->kind == hipMemcpyHostToHost || copy->kind == hipMemcpyHostToDevice;
    bool to_host = copy->kind == hipMemcpyHostToHost || copy->kind == hipMemcpyDeviceToHost;
    return (HIP_MEMCPY3D){
        .srcXInBytes = copy->srcPos.x,
        .srcY = copy->srcPos.y,
        .srcZ = copy->srcPos.z,
        .srcMemoryType = from_host ? hipMemoryTypeHost : hipMemoryTypeDevice,
        .srcHost = from_host ? copy->srcPtr.ptr : NULL,
        .srcDevice = from_host ? NULL : copy->srcPtr.ptr,
        .srcPitch = copy->srcPtr.pitch,
        .srcHeight = copy->srcPtr.ysize,
        .dstXInBytes = copy->dstPos.x,
        .dstY = copy->dstPos.y,
        .dstZ = copy->dstPos.z,
        .dstMemoryType = to_host ? hipMemoryTypeHost : hipMemoryTypeDevice,
        .dstHost = to_host ? copy->dstPtr.ptr : NULL,
        .dstDevice = to_host ? NULL : copy->dstPtr.ptr,
        .dstPitch = copy->dstPtr.pitch,
        .dstHeight = copy->dstPtr.ysize,
        .WidthInBytes = copy->extent.width,
        .Height = copy->extent.height,
        .Depth = copy->extent.depth,
    };
}

static hipError_t find_in_symbol(char **place, const void *symbol, size_t bytes, size_t offset) {
    SMM_HIP_CALL();
    smx_range variable;
    SMM_HIP_TRY(smm_variable_of_symbol(&variable, symbol));
    if (offset > variable.size || bytes > variable.size - offset)
        return smm_hip_complain(hipErrorInvalidValue,
                                "a copy would reach %zu bytes at offset %zu of a variable of %zu "
                                "bytes",
                                bytes, offset, variable.size);
    *place = variable.start + offset;
    return hipSuccess;
}

hipError_t smm_copy_to_symbol(hipMemcpy3DParms *copy, const void *symbol, const void *from,
                              size_t bytes, size_t offset, hipMemcpyKind kind) {
    SMM_HIP_REQUIRE_OR(kind != hipMemcpyHostToHost && kind != hipMemcpyDeviceToHost,
                       hipErrorInvalidMemcpyDirection);
    char *to = NULL;
    SMM_HIP_TRY(find_in_symbol(&to, symbol, bytes, offset));
    *copy = smm_copy_of_bytes(to, from, bytes, kind);
    return hipSuccess;
}

hipError_t smm_copy_from_symbol(hipMemcpy3DParms *copy, void *to, const void *symbol, size_t bytes,
                                size_t offset, hipMemcpyKind kind) {
    SMM_HIP_REQUIRE_OR(kind != hipMemcpyHostToHost && kind != hipMemcpyHostToDevice,
                       hipErrorInvalidMemcpyDirection);
    char *from = NULL;
    SMM_HIP_TRY(find_in_symbol(&from, symbol, bytes, offset));
    *copy = smm_copy_of_bytes(to, from, bytes, kind);
    return hipSuccess;
}

/* ---- One side of a transfer ---- */

typedef struct box {
    const char *access; /* for messages */
    hipPitchedPtr memory;
    hipPos corner;
    hipExtent extent;
} box;

static bool is_empty(hipExtent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

/* Of the first byte of a row. False if a size_t cannot hold it. */
static bool find_offset(size_t *offset, const box *b, size_t y, size_t z) {
    return !__builtin_add_overflow(b->corner.z, z, offset) &&
           !__builtin_mul_overflow(*offset, b->memory.ysize, offset) &&
           !__builtin_add_overflow(*offset, b->corner.y, offset) &&
           !__builtin_add_overflow(*offset, y, offset) &&
           !__builtin_mul_overflow(*offset, b->memory.pitch, offset) &&
           !__builtin_add_overflow(*offset, b->corner.x, offset);
}

static char *row_of(const box *b, size_t y, size_t z) {
    size_t offset;
    find_offset(&offset, b, y, z);
    return (char *)b->memory.ptr + offset;
}

/* A graph may name memory that it has yet to allocate, but may not touch it. */
static hipError_t check_reach(const box *b, size_t span, bool is_running) {
    const smm_allocation *found = smm_allocation_within(b->memory.ptr, 1);
    if (!found) return smm_strays_check(b->memory.ptr, b->access);
    if (found->owner == SMM_REGISTERED) return hipSuccess;
    if (is_running && !found->live)
        return smm_hip_complain(hipErrorInvalidValue, "%s a graph's memory, which is not allocated",
                                b->access);
    size_t offset = (char *)b->memory.ptr - found->start;
    if (span <= found->bytes - offset) return hipSuccess;
    return smm_hip_complain(hipErrorInvalidValue,
                            "%s %zu bytes at offset %zu of an allocation of %zu bytes", b->access,
                            span, offset, found->bytes);
}

static hipError_t check_box(const box *b, bool is_running) {
    SMM_HIP_REQUIRE_OR(b->memory.pitch >= b->extent.width, hipErrorInvalidPitchValue);
    SMM_HIP_REQUIRE(b->memory.ptr && b->corner.x <= b->memory.pitch - b->extent.width);
    SMM_HIP_REQUIRE(b->extent.depth == 1 || b->memory.ysize >= b->extent.height);
    size_t span;
    SMM_HIP_REQUIRE(find_offset(&span, b, b->extent.height - 1, b->extent.depth - 1) &&
                    !__builtin_add_overflow(span, b->extent.width, &span));
    hipError_t error = check_reach(b, span, is_running);
    if (error) smm_checks_stop_if_fatal();
    return error;
}

/* Returns the allocation, or NULL for pageable memory, which a call is done with when it returns.
 */
static smm_allocation *note_use(smm_spans *use, const box *b) {
    smm_allocation *found = smm_allocation_at(b->memory.ptr);
    if (found)
        smm_spans_add_box(use, (smm_box){row_of(b, 0, 0), b->extent.width, b->extent.height,
                                         b->memory.pitch, b->extent.depth,
                                         (int64_t)(b->memory.ysize * b->memory.pitch)});
    return found;
}

/* ---- Copies ---- */

static box source_of(const hipMemcpy3DParms *copy) {
    return (box){"a copy would read", copy->srcPtr, copy->srcPos, copy->extent};
}

static box target_of(const hipMemcpy3DParms *copy) {
    return (box){"a copy would write", copy->dstPtr, copy->dstPos, copy->extent};
}

static hipError_t check_copy(const hipMemcpy3DParms *copy, bool is_running) {
    SMM_HIP_REQUIRE_OR((unsigned)copy->kind <= hipMemcpyDefault ||
                           copy->kind == hipMemcpyDeviceToDeviceNoCU,
                       hipErrorInvalidMemcpyDirection);
    SMM_HIP_REQUIRE(!copy->srcArray && !copy->dstArray); /* none can have been made */
    if (is_empty(copy->extent)) return hipSuccess;
    box from = source_of(copy), to = target_of(copy);
    SMM_HIP_TRY(check_box(&to, is_running));
    return check_box(&from, is_running);
}

hipError_t smm_copy_check(const hipMemcpy3DParms *copy) {
    return check_copy(copy, false);
}

hipError_t smm_copy_run(const hipMemcpy3DParms *copy, smm_site site, smm_turn *turn) {
    SMM_HIP_TRY(check_copy(copy, true));
    if (is_empty(copy->extent)) return hipSuccess;
    box from = source_of(copy), to = target_of(copy);
    smm_deed deed = smm_deed_of_call(site, "a copy node");
    smm_allocation *source = note_use(&deed.uses[SMX_READ], &from);
    smm_allocation *target = note_use(&deed.uses[SMX_WRITE], &to);
    smm_pending_add(&deed, NULL, turn);
    for (size_t z = 0; z < copy->extent.depth; z++)
        for (size_t y = 0; y < copy->extent.height; y++) {
            char *to_row = row_of(&to, y, z), *from_row = row_of(&from, y, z);
            memmove(to_row, from_row, copy->extent.width);
            smm_fresh_note_copy(target, to_row, source, from_row, copy->extent.width);
        }
    return hipSuccess;
}

bool smm_copy_holds_host(const hipMemcpy3DParms *copy, bool is_async) {
    enum { STAGING_BYTES = 1 << 20 }; /* so much pageable memory is put aside, to be sent later */
    if (is_empty(copy->extent)) return false;
    const smm_allocation *source = smm_allocation_at(copy->srcPtr.ptr);
    const smm_allocation *target = smm_allocation_at(copy->dstPtr.ptr);
    if (!target) return true;
    if (!source)
        return !is_async ||
               copy->extent.width * copy->extent.height * copy->extent.depth > STAGING_BYTES;
    return !is_async && !(smm_is_plain(source) && smm_is_plain(target));
}

/* ---- Fills ---- */

static hipError_t find_filled(box *to, const hipMemsetParams *fill, bool is_running) {
    unsigned size = fill->elementSize;
    size_t width;
    SMM_HIP_REQUIRE(size == 1 || size == 2 || size == 4);
    SMM_HIP_REQUIRE(!__builtin_mul_overflow(fill->width, size, &width));
    *to = (box){"a fill would write",
                {fill->dst, fill->height > 1 ? fill->pitch : width},
                .extent = {width, fill->height, 1}};
    return is_empty(to->extent) ? hipSuccess : check_box(to, is_running);
}

hipError_t smm_fill_check(const hipMemsetParams *fill) {
    box to;
    return find_filled(&to, fill, false);
}

/* Each copy doubles what is filled. */
static void fill_row(char *row, size_t bytes, unsigned value, size_t size) {
    memcpy(row, &value, size);
    for (size_t done = size; done < bytes; done *= 2)
        memcpy(row + done, row, done < bytes - done ? done : bytes - done);
}

hipError_t smm_fill_run(const hipMemsetParams *fill, smm_site site, smm_turn *turn) {
    box to;
    SMM_HIP_TRY(find_filled(&to, fill, true));
    if (is_empty(to.extent)) return hipSuccess;
    smm_deed deed = smm_deed_of_call(site, "a fill node");
    smm_allocation *target = note_use(&deed.uses[SMX_WRITE], &to);
    smm_pending_add(&deed, NULL, turn);
    for (size_t y = 0; y < fill->height; y++) {
        char *row = row_of(&to, y, 0);
        if (fill->elementSize == 1)
            memset(row, (int)fill->value, to.extent.width);
        else
            fill_row(row, to.extent.width, fill->value, fill->elementSize);
        smm_fresh_note_write(target, row, to.extent.width);
    }
    return hipSuccess;
}

bool smm_fill_holds_host(const void *to) {
    const smm_allocation *target = smm_allocation_at(to);
    return !target || !smm_is_plain(target) || to != target->start;
}
