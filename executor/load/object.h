/* A code object, loaded: its image in memory, and its kernels and variables. Once loaded it does
 * not change, so any thread may use it. */
#ifndef SMX_OBJECT_H
#define SMX_OBJECT_H

#include "../error.h"
#include "../isa/family.h"

#include <softmma/instruction.h>
#include <stddef.h>
#include <stdint.h>

/* The GPU that is simulated. */
typedef struct smx_target {
    const softmma_arch *arch;
    smx_family family;
} smx_target;

/* Fails with SMX_UNSUPPORTED for an architecture whose code cannot run here. */
bool smx_target_of(const softmma_arch *arch, smx_target *target, smx_error *error);

/* Memory. A kernel's addresses are the host's. */
typedef struct smx_range {
    char *start;
    size_t size;
} smx_range;

/* The 64 bytes that tell the hardware how to start a kernel's waves. */
typedef struct smx_descriptor {
    uint32_t lds_bytes, scratch_bytes, kernarg_bytes;
    uint32_t reserved0;
    int64_t entry_offset;
    uint32_t reserved1[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, preload;
    uint32_t reserved2;
} smx_descriptor;

typedef struct smx_argument {
    uint32_t offset, size;
    uint8_t kind; /* private to load/ */
} smx_argument;

typedef struct smx_kernel {
    const char *name; /* mangled */
    smx_descriptor descriptor;
    const char *descriptor_address;
    const char *entry; /* within the image, and a multiple of four bytes from its start */
    int lanes;         /* of a wave */

    /* From the metadata. */
    uint32_t most_threads; /* in a workgroup */
    uint32_t sgprs, vgprs, agprs;
    uint32_t kernarg_bytes; /* of the whole segment, hidden arguments included */
    bool has_dynamic_stack, needs_whole_groups;
    bool needs_hostcall, needs_printf_buffer, needs_heap, needs_grid_sync; /* see smx_services */
    size_t argument_count;         /* hidden ones included */
    size_t parameter_count;        /* those that the source declares */
    const smx_argument *arguments; /* the declared ones first, in order */
    const char *refused_kind;      /* of an argument that cannot be passed, or NULL */
} smx_kernel;

/* Its name as the source has it, for messages. */
typedef struct smx_title {
    char text[800];
} smx_title;
smx_title smx_title_of(const smx_kernel *kernel);

typedef struct smx_object smx_object;

/* HIP's callers give no size. The object may then reach as far as the process's readable memory. */
#define SMX_UNKNOWN_SIZE SIZE_MAX

/* Takes a code object, or a bundle of them, compressed or not, from which it picks the best for
 * `target`. Keeps no pointer into `bytes`. NULL on failure. */
smx_object *smx_object_load(const void *bytes, size_t size, const smx_target *target,
                            smx_error *error);
void smx_object_destroy(smx_object *object);

/* Under a plain -g, softmma-hipcc puts the same code inside an object again, unoptimized, so that a
 * debugger can see its variables. NULL if there is none. It is another object in its own right. */
smx_object *smx_object_load_twin(const smx_object *object);

/* Bit i is set if a bundle has code that softmma_arch_at(i) can run. 0 for anything but a bundle.
 */
uint64_t smx_bundle_archs(const void *bytes, size_t size);

const smx_target *smx_object_target(const smx_object *object);

/* Zeros that follow the image, and are no part of it, so that a decoder may look ahead. */
enum { SMX_IMAGE_SLACK = 256 };

/* All its segments, relocated, at their distances from each other; and the part of that which a
 * kernel may write. The host may write anywhere. */
smx_range smx_object_image(const smx_object *object);
smx_range smx_object_writable(const smx_object *object);

/* NULL if there is none of that name, or past the last. They are in the order of their names. */
const smx_kernel *smx_object_kernel(const smx_object *object, const char *name);
const smx_kernel *smx_object_kernel_at(const smx_object *object, size_t index);

/* Its `start` is NULL if there is none of that name. */
smx_range smx_object_variable(const smx_object *object, const char *name);

/* The variables' names in turn, then NULL. */
const char *smx_object_variable_name(const smx_object *object, size_t index);

/* The metadata's amdhsa.printf strings in turn, then NULL. */
const char *smx_object_printf_format(const smx_object *object, size_t index);

/* Where the instruction at `address` came from; for code inlined from a system, HIP or compiler
 * header, the line that called it. `file` is NULL if the object does not say. */
typedef struct smx_source_line {
    const char *file; /* lasts as long as the object */
    int line;
    bool is_in_header; /* one of those, since its function was not inlined */
} smx_source_line;
smx_source_line smx_object_source(const smx_object *object, const char *address);

/* The same for an address in any ELF file, such as the host's program, as FILE:LINE. */
bool smx_file_source(const char *path, uint64_t address, char *text, size_t room);

#endif
