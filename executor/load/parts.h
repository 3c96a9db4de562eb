/* What an object holds, and the steps that fill it. Private to load/. */
#ifndef SMX_PARTS_H
#define SMX_PARTS_H

#include "object.h"

/* The most that is loaded. */
#define SMX_MOST_BUNDLE_BYTES (UINT64_C(4) << 30) /* once decompressed */
#define SMX_MOST_IMAGE_BYTES (UINT64_C(4) << 30)
enum {
    SMX_MOST_BUNDLE_ENTRIES = 1024,
    SMX_MOST_SEGMENTS = 64,
    SMX_MOST_ALIGNMENT = 16 << 20,
    SMX_MOST_RELOCATIONS = 16 << 20,
    SMX_MOST_SYMBOLS = 1 << 20,
    SMX_MOST_NAME_BYTES = 256 << 20, /* of all symbols together */
    SMX_MOST_METADATA_BYTES = 256 << 20,
    SMX_MOST_KERNARG_BYTES = 1 << 20
};

typedef struct smx_bytes {
    const char *start;
    size_t size;
} smx_bytes;

typedef struct smx_symbol {
    const char *name;
    smx_range range;
} smx_symbol;

/* In the order of their names. */
typedef struct smx_symbols {
    smx_symbol *items;
    size_t count;
} smx_symbols;

typedef struct smx_lines smx_lines;

/* Any step may fail with its own fields half filled; smx_object_destroy frees what there is. */
struct smx_object {
    smx_target target;

    smx_range allocation; /* holds the image */
    uint64_t origin;      /* the linker's address of the image's first byte */
    smx_range image, code, writable;

    char *names; /* of the symbols */
    smx_symbols variables, descriptors;

    smx_kernel *kernels; /* in the order of their names */
    size_t kernel_count;
    char **formats;
    size_t format_count;

    smx_lines *lines; /* NULL if it has none */
    smx_bytes twin;   /* within them; see smx_object_load_twin() */
    bool is_twin;
};

/* Whether [offset, offset + size) lies in [0, extent), with no overflow. */
static inline bool smx_within(uint64_t offset, uint64_t size, uint64_t extent) {
    return offset <= extent && size <= extent - offset;
}

static inline bool smx_no_memory(smx_error *error) {
    smx_fail(error, SMX_NO_MEMORY, "there is not enough memory to load the code object");
    return false;
}

/* object.c */
const smx_symbol *smx_symbol_find(const smx_symbols *symbols, const char *name);

/* bundle.c: takes what smx_object_load does. */
bool smx_read_any(smx_object *object, smx_bytes bytes, smx_error *error);
uint64_t smx_read_archs(smx_bytes bytes);

/* elf.c: takes one code object, and calls the steps below in their order. */
bool smx_read_elf(smx_object *object, smx_bytes file, smx_error *error);

struct Elf;
bool smx_elf_failed(smx_error *error, const char *part); /* with libelf's reason */

bool smx_read_image(smx_object *object, struct Elf *elf, smx_bytes file, smx_error *error);
bool smx_read_symbols(smx_object *object, struct Elf *elf, smx_error *error);
bool smx_read_kernels(smx_object *object, struct Elf *elf, smx_error *error);
bool smx_read_lines(smx_object *object, struct Elf *elf, smx_bytes file, smx_error *error);

/* image.c: where the linker's addresses are in memory; NULL unless they are all in the image. */
char *smx_image_at(const smx_object *object, uint64_t address, uint64_t size);

/* placement.c: zeros, which stay untouched until they are used. `start` is NULL if there is no
 * room. */
smx_range smx_image_allocate(size_t bytes);
void smx_image_free(smx_range memory);

/* lines.c */
void smx_lines_destroy(smx_lines *lines);

#endif
