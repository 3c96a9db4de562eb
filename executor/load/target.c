#include "target.h"

#include <stdio.h>
#include <string.h>

/* The ELF flags' number of each processor that is not simulated, to name it in a refusal. */
static const char *const other_processors[] = {
    [0x20] = "gfx600",       [0x21] = "gfx601",          [0x22] = "gfx700",
    [0x23] = "gfx701",       [0x24] = "gfx702",          [0x25] = "gfx703",
    [0x26] = "gfx704",       [0x28] = "gfx801",          [0x29] = "gfx802",
    [0x2a] = "gfx803",       [0x2b] = "gfx810",          [0x2c] = "gfx900",
    [0x2d] = "gfx902",       [0x2e] = "gfx904",          [0x2f] = "gfx906",
    [0x31] = "gfx909",       [0x32] = "gfx90c",          [0x33] = "gfx1010",
    [0x34] = "gfx1011",      [0x35] = "gfx1012",         [0x36] = "gfx1030",
    [0x37] = "gfx1031",      [0x38] = "gfx1032",         [0x39] = "gfx1033",
    [0x3a] = "gfx602",       [0x3b] = "gfx705",          [0x3c] = "gfx805",
    [0x3d] = "gfx1035",      [0x3e] = "gfx1034",         [0x40] = "gfx940",
    [0x42] = "gfx1013",      [0x45] = "gfx1036",         [0x49] = "gfx1250",
    [0x4b] = "gfx941",       [0x5a] = "gfx1251",

    [0x51] = "gfx9-generic", [0x52] = "gfx10-1-generic", [0x53] = "gfx10-3-generic",
};

typedef struct processor {
    const char *name;
    uint8_t number; /* in the ELF flags */
    smx_family family;
} processor;

static const processor cards[] = {
    {"gfx908", 0x30, SMX_GFX908}, {"gfx90a", 0x3f, SMX_GFX90A}, {"gfx942", 0x4c, SMX_GFX942},
    {"gfx950", 0x4f, SMX_GFX950}, {"gfx1100", 0x41, SMX_GFX11}, {"gfx1101", 0x46, SMX_GFX11},
    {"gfx1102", 0x47, SMX_GFX11}, {"gfx1103", 0x44, SMX_GFX11}, {"gfx1150", 0x43, SMX_GFX11},
    {"gfx1151", 0x4a, SMX_GFX11}, {"gfx1152", 0x55, SMX_GFX11}, {"gfx1153", 0x58, SMX_GFX11},
    {"gfx1200", 0x48, SMX_GFX12}, {"gfx1201", 0x4e, SMX_GFX12},
};

/* gfx9-generic does not cover gfx908 or gfx90a. */
static const processor generics[] = {
    {"gfx9-4-generic", 0x5f, SMX_GFX942},
    {"gfx9-4-generic", 0x5f, SMX_GFX950},
    {"gfx11-generic", 0x54, SMX_GFX11},
    {"gfx12-generic", 0x59, SMX_GFX12},
};

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

bool smx_target_of(const softmma_arch *arch, smx_target *target, smx_error *error) {
    for (size_t i = 0; i < COUNT(cards); i++) {
        if (strcmp(arch->name, cards[i].name) != 0) continue;
        *target = (smx_target){arch, cards[i].family};
        return true;
    }
    return smx_fail(error, SMX_UNSUPPORTED,
                    "%s's machine code cannot run here; that of gfx908, gfx90a, gfx942, gfx950, "
                    "gfx11, gfx1200 and gfx1201 can",
                    arch->name);
}

smx_target_id smx_card_id(const smx_target *target) {
    smx_target_id id;
    snprintf(id.text, sizeof id.text, "%s%s", target->arch->name,
             smx_is_rdna(target->family) ? "" : ":sramecc+:xnack-");
    return id;
}

static const char *processor_name(uint8_t number) {
    for (size_t i = 0; i < COUNT(cards); i++)
        if (cards[i].number == number) return cards[i].name;
    for (size_t i = 0; i < COUNT(generics); i++)
        if (generics[i].number == number) return generics[i].name;
    return number < COUNT(other_processors) ? other_processors[number] : NULL;
}

smx_target_id smx_flags_id(uint32_t flags) {
    /* A feature's two bits say that it is absent, either way, off or on. */
    static const char *const xnack[] = {"", "", ":xnack-", ":xnack+"};
    static const char *const sramecc[] = {"", "", ":sramecc-", ":sramecc+"};
    const char *name = processor_name(flags & 0xff);
    smx_target_id id;
    if (name)
        snprintf(id.text, sizeof id.text, "%s%s%s", name, sramecc[flags >> 10 & 3],
                 xnack[flags >> 8 & 3]);
    else
        snprintf(id.text, sizeof id.text, "processor 0x%02x", flags & 0xff);
    return id;
}

/* Whether `text` begins with this field of an ID. */
static bool starts_with_field(const char *text, const char *field) {
    size_t length = strlen(field);
    return strncmp(text, field, length) == 0 && (text[length] == ':' || text[length] == '\0');
}

static bool is_generic_for(smx_family family, const char *id) {
    for (size_t i = 0; i < COUNT(generics); i++)
        if (generics[i].family == family && starts_with_field(id, generics[i].name)) return true;
    return false;
}

int smx_target_fit(const smx_target *target, const char *id) {
    enum { GENERIC = 1, SPECIFIC = 16 }; /* further apart than an ID has room for features */
    int fit = SPECIFIC;
    if (!starts_with_field(id, target->arch->name)) {
        if (!is_generic_for(target->family, id)) return 0;
        fit = GENERIC;
    }
    for (const char *colon = strchr(id, ':'); colon; colon = strchr(colon + 1, ':'), fit++) {
        if (smx_is_rdna(target->family)) return 0;
        if (!starts_with_field(colon, ":sramecc+") && !starts_with_field(colon, ":xnack-"))
            return 0;
    }
    return fit;
}

bool smx_wrong_target(const smx_target *target, const char *holder, const char *held,
                      smx_error *error) {
    const char *remark = "";
    if (strstr(held, "amdgcnspirv"))
        remark = "; amdgcnspirv is not machine code, and is not compiled here";
    else if (strstr(held, "gfx125"))
        remark = "; gfx1250 and gfx1251 are not simulated";
    return smx_fail(error, SMX_WRONG_TARGET, "%s has code for %s, but the simulated GPU is %s%s",
                    holder, *held ? held : "no GPU", smx_card_id(target).text, remark);
}
