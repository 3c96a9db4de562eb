/* One code object: whether it is one that the card runs, and the order in which it is read. */
#include "parts.h"
#include "target.h"

#include <gelf.h>
#include <pthread.h>
#include <string.h>

enum { OSABI_HSA = 64, FIRST_VERSION = 4, LAST_VERSION = 6 };

bool smx_elf_failed(smx_error *error, const char *part) {
    return smx_fail(error, SMX_MALFORMED, "the code object's %s cannot be read: %s", part,
                    elf_errmsg(-1));
}

static bool starts_with(smx_bytes file, const char magic[4]) {
    return file.size >= 4 && strncmp(file.start, magic, 4) == 0;
}

static bool check_format(smx_bytes file, smx_error *error) {
    if (starts_with(file, "BC\xc0\xde"))
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the code is LLVM bitcode, which must be compiled and linked first");
    if (starts_with(file, "\x03\x02\x23\x07"))
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the code is SPIR-V (amdgcnspirv), which is not compiled here");
    if (!starts_with(file, ELFMAG))
        return smx_fail(error, SMX_MALFORMED,
                        "the data is neither a code object nor a bundle of them");
    if (file.size < sizeof(Elf64_Ehdr))
        return smx_fail(error, SMX_MALFORMED, "the code object is cut short");
    return true;
}

static bool check_header(const smx_target *target, smx_bytes file, smx_error *error) {
    Elf64_Ehdr header;
    memcpy(&header, file.start, sizeof header);
    const unsigned char *ident = header.e_ident;
    if (ident[EI_CLASS] != ELFCLASS64 || ident[EI_DATA] != ELFDATA2LSB ||
        header.e_machine != EM_AMDGPU)
        return smx_fail(error, SMX_MALFORMED, "the ELF file is for machine %d, not for an AMD GPU",
                        header.e_machine);
    if (ident[EI_OSABI] != OSABI_HSA)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the code object is for OS ABI %d, not for amdgcn-amd-amdhsa",
                        ident[EI_OSABI]);
    int version = ident[EI_ABIVERSION] + 2;
    if (version < FIRST_VERSION || version > LAST_VERSION)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the code object is of version %d; %d to %d are supported", version,
                        FIRST_VERSION, LAST_VERSION);
    if (header.e_type == ET_REL)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the code object is relocatable; link it first, with ld.lld -shared");
    if (header.e_type != ET_DYN)
        return smx_fail(error, SMX_MALFORMED,
                        "the code object has ELF type %d, and is not a shared object",
                        header.e_type);

    smx_target_id id = smx_flags_id(header.e_flags);
    if (!smx_target_fit(target, id.text))
        return smx_wrong_target(target, "the code object", id.text, error);

    if (!header.e_shnum) return smx_fail(error, SMX_MALFORMED, "the code object has no sections");
    if (header.e_phnum > SMX_MOST_SEGMENTS)
        return smx_fail(error, SMX_UNSUPPORTED, "the code object has %d segments; the limit is %d",
                        header.e_phnum, SMX_MOST_SEGMENTS);
    /* libelf would take a missing table for an empty one. */
    if (!smx_within(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), file.size) ||
        !smx_within(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr), file.size))
        return smx_fail(error, SMX_MALFORMED, "the code object is cut short");
    return true;
}

static void start_libelf(void) {
    elf_version(EV_CURRENT);
}

bool smx_read_elf(smx_object *object, smx_bytes file, smx_error *error) {
    if (!check_format(file, error) || !check_header(&object->target, file, error)) return false;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    Elf *elf = elf_memory((char *)file.start, file.size); /* no step writes through it */
    if (!elf) return smx_elf_failed(error, "header");
    bool ok = smx_read_image(object, elf, file, error) && smx_read_symbols(object, elf, error) &&
              smx_read_kernels(object, elf, error) && smx_read_lines(object, elf, file, error);
    elf_end(elf);
    return ok;
}
