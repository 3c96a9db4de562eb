/* Puts a code object's segments in memory, and relocates them. */
#include "parts.h"

#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

char *smx_image_at(const smx_object *object, uint64_t address, uint64_t size) {
    uint64_t offset = address - object->origin;
    return smx_within(offset, size, object->image.size) ? object->image.start + offset : NULL;
}

/* The loadable segments, which ELF wants in the order of their addresses. */
typedef struct layout {
    GElf_Phdr segments[SMX_MOST_SEGMENTS];
    size_t count;
    uint64_t end, alignment;
} layout;

static bool add_segment(layout *all, const GElf_Phdr *segment, smx_bytes file, smx_error *error) {
    if (!smx_within(segment->p_offset, segment->p_filesz, file.size) && segment->p_filesz)
        return smx_fail(error, SMX_MALFORMED, "the code object is cut short");
    if (segment->p_filesz > segment->p_memsz || segment->p_vaddr < all->end ||
        !smx_within(segment->p_vaddr, segment->p_memsz, UINT64_MAX) ||
        (segment->p_align & (segment->p_align - 1)))
        return smx_fail(error, SMX_MALFORMED,
                        "the code object's segment at 0x%" PRIx64
                        " has an impossible place, size or alignment",
                        segment->p_vaddr);
    if (segment->p_align > SMX_MOST_ALIGNMENT)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the code object wants an alignment of %" PRIu64 " bytes; the limit is %d",
                        segment->p_align, SMX_MOST_ALIGNMENT);
    if (segment->p_align > all->alignment) all->alignment = segment->p_align;
    all->end = segment->p_vaddr + segment->p_memsz;
    all->segments[all->count++] = *segment;
    return true;
}

static bool find_segments(layout *all, Elf *elf, smx_bytes file, smx_error *error) {
    size_t count;
    if (elf_getphdrnum(elf, &count)) return smx_elf_failed(error, "segments");
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, (int)i, &segment)) return smx_elf_failed(error, "segments");
        if (segment.p_type == PT_LOAD && !add_segment(all, &segment, file, error)) return false;
    }
    return all->count || smx_fail(error, SMX_MALFORMED, "the code object has no segment to load");
}

/* Extends `range` to the end of a later one. */
static void extend(smx_range *range, smx_range later) {
    if (!range->size) range->start = later.start;
    range->size = (size_t)(later.start - range->start) + later.size;
}

static bool place_segments(smx_object *object, const layout *all, smx_bytes file,
                           smx_error *error) {
    object->origin = all->segments[0].p_vaddr & -all->alignment;
    uint64_t size = all->end - object->origin;
    if (size > SMX_MOST_IMAGE_BYTES)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the code object takes %" PRIu64 " bytes of memory; the limit is %" PRIu64,
                        size, SMX_MOST_IMAGE_BYTES);

    object->allocation = smx_image_allocate(all->alignment + size + SMX_IMAGE_SLACK);
    char *memory = object->allocation.start;
    if (!memory) return smx_no_memory(error);
    object->image = (smx_range){memory + (-(uintptr_t)memory & (all->alignment - 1)), size};
    object->code = object->writable = (smx_range){object->image.start, 0};

    for (const GElf_Phdr *segment = all->segments; segment < all->segments + all->count;
         segment++) {
        smx_range range = {object->image.start + (segment->p_vaddr - object->origin),
                           segment->p_memsz};
        if (segment->p_filesz)
            memcpy(range.start, file.start + segment->p_offset, segment->p_filesz);
        if (segment->p_flags & PF_X) extend(&object->code, range);
        if (segment->p_flags & PF_W) extend(&object->writable, range);
    }
    return true;
}

/* A relocation stores the symbol's address plus the addend, or some of its bits. */
typedef struct relocation_rule {
    uint8_t bytes;    /* 0 for a type that only the linker knows */
    bool from_place;  /* less the address of the field itself */
    bool from_origin; /* the addend is the linker's address, and there is no symbol */
    bool upper_half, must_fit;
} relocation_rule;

static const relocation_rule rules[] = {
    [1] = {.bytes = 4},                                          /* R_AMDGPU_ABS32_LO */
    [2] = {.bytes = 4, .upper_half = true},                      /* R_AMDGPU_ABS32_HI */
    [3] = {.bytes = 8},                                          /* R_AMDGPU_ABS64 */
    [4] = {.bytes = 4, .from_place = true, .must_fit = true},    /* R_AMDGPU_REL32 */
    [5] = {.bytes = 8, .from_place = true},                      /* R_AMDGPU_REL64 */
    [6] = {.bytes = 4, .must_fit = true},                        /* R_AMDGPU_ABS32 */
    [10] = {.bytes = 4, .from_place = true},                     /* R_AMDGPU_REL32_LO */
    [11] = {.bytes = 4, .from_place = true, .upper_half = true}, /* R_AMDGPU_REL32_HI */
    [13] = {.bytes = 8, .from_origin = true},                    /* R_AMDGPU_RELATIVE64 */
};

/* What turns the linker's addresses into ours. */
static uint64_t displacement(const smx_object *object) {
    return (uintptr_t)object->image.start - object->origin;
}

static bool resolve(const smx_object *object, Elf *elf, Elf_Scn *table, uint32_t index,
                    uint64_t *address, smx_error *error) {
    *address = 0;
    if (index == STN_UNDEF) return true;
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)index, &symbol))
        return smx_elf_failed(error, "relocations");
    if (symbol.st_shndx != SHN_UNDEF) {
        *address = symbol.st_value + (symbol.st_shndx == SHN_ABS ? 0 : displacement(object));
        return true;
    }
    if (GELF_ST_BIND(symbol.st_info) == STB_WEAK) return true;
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
    return smx_fail(error, SMX_MALFORMED, "the code object uses %s, but does not define it",
                    name ? name : "a symbol");
}

static bool relocate(const smx_object *object, Elf *elf, Elf_Scn *symbols, const GElf_Rela *entry,
                     smx_error *error) {
    uint32_t type = GELF_R_TYPE(entry->r_info);
    if (type == 0) return true; /* R_AMDGPU_NONE */
    if (type >= sizeof rules / sizeof *rules || !rules[type].bytes)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the code object has a dynamic relocation of type %" PRIu32, type);
    relocation_rule rule = rules[type];
    char *place = smx_image_at(object, entry->r_offset, rule.bytes);
    if (!place)
        return smx_fail(error, SMX_MALFORMED,
                        "the code object has a relocation at 0x%" PRIx64 ", outside its segments",
                        entry->r_offset);

    uint64_t value = displacement(object);
    if (!rule.from_origin &&
        !resolve(object, elf, symbols, GELF_R_SYM(entry->r_info), &value, error))
        return false;
    value += (uint64_t)entry->r_addend;
    if (rule.from_place) value -= (uintptr_t)place;
    if (rule.upper_half) value >>= 32;
    bool fits = rule.from_place ? (int64_t)value == (int32_t)value : value <= UINT32_MAX;
    if (rule.must_fit && !fits)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the code object's relocation at 0x%" PRIx64
                        " has 32 bits for an address that needs more",
                        entry->r_offset);
    memcpy(place, &value, rule.bytes);
    return true;
}

static bool relocate_all(const smx_object *object, Elf *elf, smx_error *error) {
    enum { RELR = 19, ANDROID_REL = 0x60000001, ANDROID_RELA, CREL = 0x40000014 };
    size_t total = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header)) return smx_elf_failed(error, "sections");
        if (!(header.sh_flags & SHF_ALLOC)) continue; /* the linker has applied those */
        uint32_t type = header.sh_type;
        if (type == SHT_REL || type == RELR || type == CREL || type == ANDROID_REL ||
            type == ANDROID_RELA)
            return smx_fail(error, SMX_UNSUPPORTED,
                            "the code object's relocations are packed or lack addends");
        if (type != SHT_RELA) continue;

        Elf_Data *data = elf_getdata(section, NULL);
        if (!data) return smx_elf_failed(error, "relocations");
        size_t count = data->d_size / sizeof(GElf_Rela);
        if ((total += count) > SMX_MOST_RELOCATIONS)
            return smx_fail(error, SMX_UNSUPPORTED,
                            "the code object has more than the limit of %d relocations",
                            SMX_MOST_RELOCATIONS);
        Elf_Scn *symbols = elf_getscn(elf, header.sh_link);
        for (size_t i = 0; i < count; i++) {
            GElf_Rela entry;
            if (!gelf_getrela(data, (int)i, &entry)) return smx_elf_failed(error, "relocations");
            if (!relocate(object, elf, symbols, &entry, error)) return false;
        }
    }
    return true;
}

bool smx_read_image(smx_object *object, Elf *elf, smx_bytes file, smx_error *error) {
    layout all = {.alignment = 4096};
    return find_segments(&all, elf, file, error) && place_segments(object, &all, file, error) &&
           relocate_all(object, elf, error);
}
