/* A code object's kernels: each is a descriptor, and what the MessagePack metadata says of it. */
#include "kinds.h"
#include "parts.h"

#include <gelf.h>
#include <inttypes.h>
#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

enum { NOTE_METADATA = 32 };
enum { PROPERTY_WAVE32 = 1 << 10, PROPERTY_DYNAMIC_STACK = 1 << 11 };

static const msgpack_object nothing = {.type = MSGPACK_OBJECT_NIL};

static bool is_text(const msgpack_object *value, const char *text) {
    return value->type == MSGPACK_OBJECT_STR && value->via.str.size == strlen(text) &&
           memcmp(value->via.str.ptr, text, value->via.str.size) == 0;
}

static const msgpack_object *field(const msgpack_object *map, const char *key) {
    if (map->type == MSGPACK_OBJECT_MAP)
        for (uint32_t i = 0; i < map->via.map.size; i++)
            if (is_text(&map->via.map.ptr[i].key, key)) return &map->via.map.ptr[i].val;
    return &nothing;
}

static bool bad_field(const char *key, smx_error *error) {
    smx_fail(error, SMX_MALFORMED, "the code object's metadata has a bad or missing %s", key);
    return false;
}

/* Hand-written metadata leaves much out. An absent list is empty, and an absent number stays. */
static bool read_list(const msgpack_object *map, const char *key, msgpack_object_array *list,
                      smx_error *error) {
    const msgpack_object *value = field(map, key);
    *list = (msgpack_object_array){0};
    if (value->type == MSGPACK_OBJECT_NIL) return true;
    if (value->type != MSGPACK_OBJECT_ARRAY) return bad_field(key, error);
    *list = value->via.array;
    return true;
}

static bool read_number(const msgpack_object *map, const char *key, uint32_t *number,
                        smx_error *error) {
    const msgpack_object *value = field(map, key);
    if (value->type == MSGPACK_OBJECT_NIL) return true;
    if (value->type != MSGPACK_OBJECT_POSITIVE_INTEGER || value->via.u64 > UINT32_MAX)
        return bad_field(key, error);
    *number = (uint32_t)value->via.u64;
    return true;
}

/* LLVM writes some flags as booleans and others as numbers. */
static bool is_set(const msgpack_object *map, const char *key) {
    const msgpack_object *value = field(map, key);
    if (value->type == MSGPACK_OBJECT_BOOLEAN) return value->via.boolean;
    return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64;
}

/* The caller frees it. NULL on failure. */
static char *copy_text(const msgpack_object *value, const char *key, smx_error *error) {
    if (value->type != MSGPACK_OBJECT_STR) {
        bad_field(key, error);
        return NULL;
    }
    char *text = strndup(value->via.str.size ? value->via.str.ptr : "", value->via.str.size);
    if (!text) smx_no_memory(error);
    return text;
}

/* SMX_KIND_COUNT for images, samplers, pipes and the like. */
static smx_kind kind_named(const msgpack_object *name) {
#define NAME(kind, name) [SMX_HIDDEN_##kind] = "hidden_" name,
    static const char *const names[] = {[SMX_DECLARED] = "by_value", SMX_HIDDEN_KINDS(NAME)};
#undef NAME
    if (is_text(name, "global_buffer")) return SMX_DECLARED;
    smx_kind kind = SMX_DECLARED;
    while (kind < SMX_KIND_COUNT && !is_text(name, names[kind]))
        kind++;
    return kind;
}

static bool need_kernarg_bytes(smx_kernel *kernel, uint64_t bytes, smx_error *error) {
    if (bytes > SMX_MOST_KERNARG_BYTES)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "%s has %" PRIu64 " bytes of arguments; the limit is %d", kernel->name,
                        bytes, SMX_MOST_KERNARG_BYTES);
    if (bytes > kernel->kernarg_bytes) kernel->kernarg_bytes = (uint32_t)bytes;
    return true;
}

static bool read_argument(smx_kernel *kernel, const msgpack_object *map, smx_argument *argument,
                          smx_error *error) {
    if (field(map, ".offset") == &nothing) return bad_field(".offset", error);
    if (field(map, ".size") == &nothing) return bad_field(".size", error);
    if (!read_number(map, ".offset", &argument->offset, error) ||
        !read_number(map, ".size", &argument->size, error) ||
        !need_kernarg_bytes(kernel, (uint64_t)argument->offset + argument->size, error))
        return false;

    const msgpack_object *name = field(map, ".value_kind");
    smx_kind kind = kind_named(name);
    kernel->needs_hostcall |= kind == SMX_HIDDEN_HOSTCALL;
    kernel->needs_printf_buffer |= kind == SMX_HIDDEN_PRINTF;
    kernel->needs_heap |= kind == SMX_HIDDEN_HEAP;
    kernel->needs_grid_sync |= kind == SMX_HIDDEN_GRID_SYNC;
    if (kind < SMX_KIND_COUNT) {
        argument->kind = kind;
        return true;
    }
    /* It stops this kernel's launch, and not the loading of the others. */
    bool is_hidden = name->type == MSGPACK_OBJECT_STR && name->via.str.size > 7 &&
                     memcmp(name->via.str.ptr, "hidden_", 7) == 0;
    argument->kind = is_hidden ? SMX_HIDDEN_NONE : SMX_DECLARED;
    if (!kernel->refused_kind) kernel->refused_kind = copy_text(name, ".value_kind", error);
    return kernel->refused_kind;
}

static bool read_arguments(smx_kernel *kernel, const msgpack_object *map, smx_error *error) {
    msgpack_object_array list;
    if (!read_list(map, ".args", &list, error)) return false;
    if (!list.size) return true;
    smx_argument *arguments = calloc(list.size, sizeof *arguments);
    if (!(kernel->arguments = arguments)) return smx_no_memory(error);
    for (uint32_t i = 0; i < list.size; i++) {
        if (!read_argument(kernel, &list.ptr[i], &arguments[i], error)) return false;
        if (arguments[i].kind == SMX_DECLARED && kernel->parameter_count++ != i)
            return smx_fail(error, SMX_MALFORMED, "%s has a parameter after a hidden argument",
                            kernel->name);
    }
    kernel->argument_count = list.size;
    return true;
}

/* Kernels are first kept in their descriptors' order, and have a name once they are described. */
static bool describe_kernel(smx_object *object, const msgpack_object *map, smx_error *error) {
    char *symbol = copy_text(field(map, ".symbol"), ".symbol", error);
    if (!symbol) return false;
    const smx_symbol *descriptor = smx_symbol_find(&object->descriptors, symbol);
    free(symbol);
    if (!descriptor) return true; /* it is local, as a file's initializer is, and never launched */

    smx_kernel *kernel = &object->kernels[descriptor - object->descriptors.items];
    if (kernel->name) return true; /* each object that was linked may have had a copy */
    if (!(kernel->name = copy_text(field(map, ".name"), ".name", error))) return false;
    kernel->has_dynamic_stack = is_set(map, ".uses_dynamic_stack");
    kernel->needs_whole_groups = is_set(map, ".uniform_work_group_size");
    uint32_t kernarg_bytes = 0;
    return read_number(map, ".max_flat_workgroup_size", &kernel->most_threads, error) &&
           read_number(map, ".sgpr_count", &kernel->sgprs, error) &&
           read_number(map, ".vgpr_count", &kernel->vgprs, error) &&
           read_number(map, ".agpr_count", &kernel->agprs, error) &&
           read_number(map, ".kernarg_segment_size", &kernarg_bytes, error) &&
           need_kernarg_bytes(kernel, kernarg_bytes, error) && read_arguments(kernel, map, error);
}

static bool add_formats(smx_object *object, msgpack_object_array list, smx_error *error) {
    if (!list.size) return true;
    char **formats = realloc(object->formats, (object->format_count + list.size) * sizeof *formats);
    if (!formats) return smx_no_memory(error);
    object->formats = formats;
    for (uint32_t i = 0; i < list.size; i++) {
        char *format = copy_text(&list.ptr[i], "amdhsa.printf", error);
        if (!format) return false;
        formats[object->format_count++] = format;
    }
    return true;
}

static bool read_document(smx_object *object, const msgpack_object *root, smx_error *error) {
    msgpack_object_array kernels, formats;
    if (!read_list(root, "amdhsa.kernels", &kernels, error) ||
        !read_list(root, "amdhsa.printf", &formats, error))
        return false;
    for (uint32_t i = 0; i < kernels.size; i++)
        if (!describe_kernel(object, &kernels.ptr[i], error)) return false;
    return add_formats(object, formats, error);
}

static bool read_note(smx_object *object, smx_bytes note, smx_error *error) {
    msgpack_unpacked document;
    msgpack_unpacked_init(&document);
    size_t used = 0;
    /* The library refuses to nest more than 32 deep. */
    bool ok = msgpack_unpack_next(&document, note.start, note.size, &used) > 0 &&
                      document.data.type == MSGPACK_OBJECT_MAP
                  ? read_document(object, &document.data, error)
                  : smx_fail(error, SMX_MALFORMED,
                             "the code object's metadata is not a valid MessagePack map");
    msgpack_unpacked_destroy(&document);
    return ok;
}

/* The linker keeps one note for each object that it joined. */
static bool read_notes(smx_object *object, Elf_Data *data, smx_error *error) {
    const char *bytes = data->d_buf;
    for (size_t at = 0, name, contents; at < data->d_size;) {
        GElf_Nhdr note;
        if (!(at = gelf_getnote(data, at, &note, &name, &contents)))
            return smx_fail(error, SMX_MALFORMED, "the code object's notes are cut short");
        bool is_metadata = note.n_type == NOTE_METADATA && note.n_namesz == sizeof "AMDGPU" &&
                           memcmp(bytes + name, "AMDGPU", sizeof "AMDGPU") == 0;
        if (is_metadata && !read_note(object, (smx_bytes){bytes + contents, note.n_descsz}, error))
            return false;
    }
    return true;
}

static bool read_metadata(smx_object *object, Elf *elf, smx_error *error) {
    size_t total = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE) continue;
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data) return smx_elf_failed(error, "notes");
        if ((total += data->d_size) > SMX_MOST_METADATA_BYTES)
            return smx_fail(error, SMX_UNSUPPORTED,
                            "the code object has more than the limit of %d bytes of metadata",
                            SMX_MOST_METADATA_BYTES);
        if (!read_notes(object, data, error)) return false;
    }
    return true;
}

/* Also supplies what the metadata left out, which may be everything. */
static bool read_descriptor(const smx_object *object, const smx_symbol *symbol, smx_kernel *kernel,
                            smx_error *error) {
    if (!kernel->name) kernel->name = strndup(symbol->name, strlen(symbol->name) - strlen(".kd"));
    if (!kernel->name) return smx_no_memory(error);
    kernel->descriptor_address = symbol->range.start;
    memcpy(&kernel->descriptor, symbol->range.start, sizeof kernel->descriptor);
    const smx_descriptor *descriptor = &kernel->descriptor;

    uint64_t entry = (uintptr_t)symbol->range.start + (uint64_t)descriptor->entry_offset;
    uint64_t offset = entry - (uintptr_t)object->code.start;
    if (entry % 4 || !smx_within(offset, 4, object->code.size))
        return smx_fail(error, SMX_MALFORMED, "the descriptor of %s does not point at code",
                        kernel->name);
    kernel->entry = object->code.start + offset;

    bool is_wave32 = smx_is_rdna(object->target.family) && descriptor->properties & PROPERTY_WAVE32;
    kernel->lanes = is_wave32 ? 32 : 64;
    kernel->has_dynamic_stack |= (descriptor->properties & PROPERTY_DYNAMIC_STACK) != 0;
    if (!kernel->most_threads || kernel->most_threads > 1024) kernel->most_threads = 1024;
    return need_kernarg_bytes(kernel, descriptor->kernarg_bytes, error);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const smx_kernel *)a)->name, ((const smx_kernel *)b)->name);
}

bool smx_read_kernels(smx_object *object, Elf *elf, smx_error *error) {
    size_t count = object->descriptors.count;
    smx_kernel *kernels = object->kernels = calloc(count + 1, sizeof *kernels);
    if (!kernels) return smx_no_memory(error);
    object->kernel_count = count;
    if (!read_metadata(object, elf, error)) return false;
    for (size_t i = 0; i < count; i++)
        if (!read_descriptor(object, &object->descriptors.items[i], &kernels[i], error))
            return false;

    qsort(kernels, count, sizeof *kernels, by_name);
    for (size_t i = 1; i < count; i++)
        if (by_name(&kernels[i - 1], &kernels[i]) == 0)
            return smx_fail(error, SMX_MALFORMED, "the code object has two kernels named %s",
                            kernels[i].name);
    return true;
}
