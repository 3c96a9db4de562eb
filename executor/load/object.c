#include "parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How far one can read from `start` without a fault, so that damaged headers cannot cause one. */
static size_t readable_bytes(const void *start) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return SMX_MOST_BUNDLE_BYTES;
    uintptr_t reach = (uintptr_t)start;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) { /* "1000-2000 r-xp ..." */
        char *rest;
        uintptr_t first = strtoull(line, &rest, 16);
        uintptr_t end = strtoull(rest + 1, &rest, 16);
        if (end <= reach) continue;
        if (first > reach || rest[1] != 'r') break;
        reach = end;
    }
    free(line);
    fclose(maps);
    return reach - (uintptr_t)start;
}

smx_object *smx_object_load(const void *bytes, size_t size, const smx_target *target,
                            smx_error *error) {
    smx_object *object = calloc(1, sizeof *object);
    if (!object) {
        smx_no_memory(error);
        return NULL;
    }
    object->target = *target;
    if (size == SMX_UNKNOWN_SIZE) size = readable_bytes(bytes);
    if (smx_read_any(object, (smx_bytes){bytes, bytes ? size : 0}, error)) return object;
    smx_object_destroy(object);
    return NULL;
}

smx_object *smx_object_load_twin(const smx_object *object) {
    smx_error error;
    smx_bytes bytes = object->twin;
    smx_object *twin =
        bytes.size ? smx_object_load(bytes.start, bytes.size, &object->target, &error) : NULL;
    if (twin) twin->is_twin = true;
    return twin;
}

uint64_t smx_bundle_archs(const void *bytes, size_t size) {
    if (size == SMX_UNKNOWN_SIZE) size = readable_bytes(bytes);
    return smx_read_archs((smx_bytes){bytes, bytes ? size : 0});
}

void smx_object_destroy(smx_object *object) {
    if (!object) return;
    smx_lines_destroy(object->lines);
    for (size_t i = 0; i < object->format_count; i++)
        free(object->formats[i]);
    free(object->formats);
    for (size_t i = 0; i < object->kernel_count; i++) {
        free((void *)object->kernels[i].name);
        free((void *)object->kernels[i].arguments);
        free((void *)object->kernels[i].refused_kind);
    }
    free(object->kernels);
    free(object->descriptors.items);
    free(object->variables.items);
    free(object->names);
    smx_image_free(object->allocation);
    free(object);
}

const smx_target *smx_object_target(const smx_object *object) {
    return &object->target;
}

smx_range smx_object_image(const smx_object *object) {
    return object->image;
}

smx_range smx_object_writable(const smx_object *object) {
    return object->writable;
}

static int kernel_order(const void *name, const void *kernel) {
    return strcmp(name, ((const smx_kernel *)kernel)->name);
}

const smx_kernel *smx_object_kernel(const smx_object *object, const char *name) {
    return bsearch(name, object->kernels, object->kernel_count, sizeof(smx_kernel), kernel_order);
}

const smx_kernel *smx_object_kernel_at(const smx_object *object, size_t index) {
    return index < object->kernel_count ? &object->kernels[index] : NULL;
}

static int symbol_order(const void *name, const void *symbol) {
    return strcmp(name, ((const smx_symbol *)symbol)->name);
}

const smx_symbol *smx_symbol_find(const smx_symbols *symbols, const char *name) {
    return bsearch(name, symbols->items, symbols->count, sizeof(smx_symbol), symbol_order);
}

smx_range smx_object_variable(const smx_object *object, const char *name) {
    const smx_symbol *symbol = smx_symbol_find(&object->variables, name);
    return symbol ? symbol->range : (smx_range){0};
}

const char *smx_object_variable_name(const smx_object *object, size_t index) {
    return index < object->variables.count ? object->variables.items[index].name : NULL;
}

const char *smx_object_printf_format(const smx_object *object, size_t index) {
    return index < object->format_count ? object->formats[index] : NULL;
}
