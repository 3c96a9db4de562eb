#include "arrays.h"

#include "../instructions/memory/access.h"
#include "../run/program.h"

#include <inttypes.h>

enum { WINDOW_BYTES = 1 << 20 };

/* A window reaches as far before the start of LDS as after it. Window 0 is LDS itself. */
static uint64_t window_of(uint64_t address) {
    return (address + WINDOW_BYTES / 2) / WINDOW_BYTES * WINDOW_BYTES;
}

/* NULL unless a whole string is there. */
static const char *string_at(const smx_wave *wave, uint64_t address) {
    smx_range image = smx_object_image(smx_program_object(wave->worker->dispatch->launch->program));
    uint64_t offset = address - (uintptr_t)image.start;
    bool is_whole = offset < image.size && memchr(image.start + offset, 0, image.size - offset);
    return is_whole ? image.start + offset : NULL;
}

static bool is_declared(const smx_arrays *arrays, uint32_t start) {
    for (int i = 0; i < arrays->count; i++)
        if (arrays->items[i].start == start) return true;
    return false;
}

void smx_declare_array(smx_wave *wave) {
    if (!smx_exec(wave)) return;
    smx_arrays *arrays = &wave->worker->arrays;
    int lane = lowest_one(smx_exec(wave));
    uint32_t start = smx_row(wave, 0)[lane], size = smx_row(wave, 1)[lane];
    if (is_declared(arrays, start)) return;

    const char *name =
        string_at(wave, smx_row(wave, 2)[lane] | (uint64_t)smx_row(wave, 3)[lane] << 32);
    if (!name) smx_fault(wave, lane, SMX_TRAPPED, "it raised trap %d", SMX_DECLARING_TRAP);
    if (arrays->count == SMX_MOST_ARRAYS)
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED,
                  "it has more than the %d shared variables that -fsanitize=address can follow",
                  SMX_MOST_ARRAYS);
    uint64_t offset = start - window_of(start);
    if (!size && offset < wave->group->lds.size) size = wave->group->lds.size - offset;
    arrays->items[arrays->count++] = (smx_array){start, size, name};
}

/* Compilers widen a load to its alignment, and build narrow atomics on the aligned word. */
static bool allows(const smx_array *array, const smx_access *access, uint64_t address) {
    int64_t offset = address - array->start, end = offset + access->bytes;
    bool may_be_widened = !access->writes || (access->is_atomic && access->bytes == 4);
    if (may_be_widened && address % access->bytes == 0) return end > 0 && offset < array->size;
    return offset >= 0 && end <= array->size;
}

static uint64_t distance(const smx_array *array, uint64_t address) {
    uint64_t end = (uint64_t)array->start + array->size;
    return address < array->start ? array->start - address : address < end ? 0 : address - end + 1;
}

/* A window is chosen by a name's hash, so now and then two variables have the same. */
static const smx_array *array_at(const smx_arrays *arrays, uint64_t address) {
    const smx_array *nearest = NULL;
    for (const smx_array *array = arrays->items; array < arrays->items + arrays->count; array++) {
        if (window_of(array->start) != window_of(address)) continue;
        if (!nearest || distance(array, address) < distance(nearest, address)) nearest = array;
    }
    return nearest;
}

_Noreturn static void refuse(const smx_wave *wave, int lane, const smx_access *access,
                             const smx_array *array) {
    smx_title title = smx_title_of(&(smx_kernel){.name = array->name});
    const char *scope_end = strrchr(title.text, ':');
    if (scope_end && strchr(scope_end, '>')) scope_end = NULL; /* that of a template's argument */
    smx_fault(wave, lane, SMX_BAD_ACCESS,
              "it %s %u byte%s at offset %" PRId64 " of the shared variable %s, which has %" PRIu32,
              access->writes ? "writes" : "reads", access->bytes, access->bytes == 1 ? "" : "s",
              (int64_t)(access->at[lane] - array->start), scope_end ? scope_end + 1 : title.text,
              array->size);
}

void smx_reach_arrays(const smx_wave *wave, smx_access *access) {
    const smx_array *array = NULL;
    EACH_LANE (lane, access->lanes) {
        uint64_t address = access->at[lane];
        if (!array || !allows(array, access, address))
            array = array_at(&wave->worker->arrays, address);
        if (!array) continue;
        if (!allows(array, access, address)) refuse(wave, lane, access, array);
        access->at[lane] -= window_of(address);
    }
}

uint64_t smx_offset_in_lds(const smx_wave *wave, uint64_t address) {
    return array_at(&wave->worker->arrays, address) ? address - window_of(address) : address;
}
