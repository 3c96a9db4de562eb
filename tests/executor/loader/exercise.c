#include "exercise.h"

#include "../../../executor/load/arguments.h"

#undef NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool holds(smx_range range, const char *start, size_t size) {
    size_t offset = (uintptr_t)start - (uintptr_t)range.start;
    return offset <= range.size && size <= range.size - offset;
}

static void pack_both_ways(const smx_kernel *kernel) {
    char *segment = malloc(kernel->kernarg_bytes + !kernel->kernarg_bytes);
    char *values = calloc(kernel->kernarg_bytes + 1, 1);
    void **each = calloc(kernel->parameter_count + 1, sizeof *each);
    assert(segment && values && each);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        each[i] = values;

    smx_parameters forms[] = {{each}, {NULL, values, kernel->kernarg_bytes + 1}};
    for (int i = 0; i < 2; i++) {
        smx_error error = {SMX_OK};
        bool packed = smx_arguments_pack(segment, kernel, &(smx_shape){{9, 9, 9}, {2, 2, 2}},
                                         &forms[i], &(smx_services){0}, NULL, &error);
        assert(packed == (error.status == SMX_OK));
    }
    free(each);
    free(values);
    free(segment);
}

static void use_kernel(const smx_object *object, const smx_kernel *kernel) {
    smx_range image = smx_object_image(object);
    assert(smx_object_kernel(object, kernel->name) == kernel);
    assert(holds(image, kernel->entry, 4) && (kernel->entry - image.start) % 4 == 0);
    assert(holds(image, kernel->descriptor_address, sizeof kernel->descriptor));
    for (size_t i = 0; i < kernel->argument_count; i++)
        assert((uint64_t)kernel->arguments[i].offset + kernel->arguments[i].size <=
               kernel->kernarg_bytes);
    pack_both_ways(kernel);
    for (int offset = 0; offset < 16; offset += 4) {
        smx_source_line place = smx_object_source(object, kernel->entry + offset);
        assert(!place.file || (place.line > 0 && strlen(place.file) < SIZE_MAX / 2));
    }
}

bool exercise_loader(const void *bytes, size_t size) {
    static const softmma_arch arch = {"gfx942"};
    smx_error error = {SMX_OK};
    smx_object *object = smx_object_load(bytes, size, &(smx_target){&arch, SMX_GFX942}, &error);
    if (!object) {
        assert(error.status != SMX_OK && *error.message);
        return false;
    }

    smx_range image = smx_object_image(object), writable = smx_object_writable(object);
    assert(holds(image, writable.start, writable.size));
    const smx_kernel *kernel;
    for (size_t i = 0; (kernel = smx_object_kernel_at(object, i)); i++)
        use_kernel(object, kernel);
    const char *name;
    for (size_t i = 0; (name = smx_object_variable_name(object, i)); i++) {
        smx_range variable = smx_object_variable(object, name);
        assert(holds(image, variable.start, variable.size));
    }
    smx_object_destroy(object);
    return true;
}
