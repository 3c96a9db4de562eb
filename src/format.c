/* Formats by name, and single values. */
#include "catalogue.h"
#include "convert.h"
#include "status.h"

#include <math.h>
#include <strings.h>

const softmma_format_info *softmma_format_describe(softmma_format format) {
    return smm_format_exists(format) ? &smm_formats[format].info : NULL;
}

const char *smm_format_name(softmma_format format) {
    return smm_format_exists(format) ? smm_formats[format].info.name : "no known format";
}

static softmma_status find_own_format(const char *name, const char *arch_name,
                                      softmma_format *format) {
    if (!arch_name)
        return SMM_INVALID(
            "what %s means depends on the architecture; name a GPU's, or say %s", name,
            strcasecmp(name, "fp8") == 0 ? "e4m3 or e4m3_fnuz" : "e5m2 or e5m2_fnuz");
    const softmma_arch *arch;
    SMM_TRY(softmma_arch_find(arch_name, &arch));
    const smm_arch *row = smm_arch_row(arch);
    if (!row->fp8) return SMM_UNSUPPORTED("%s has no %s", arch->name, name);
    *format = strcasecmp(name, "fp8") == 0 ? row->fp8 : row->bf8;
    return SOFTMMA_OK;
}

static softmma_format search(const char *name) {
    static const struct {
        const char *name;
        softmma_format format;
    } aliases[] = {{"fp64", SOFTMMA_F64},    {"float64", SOFTMMA_F64},   {"fp32", SOFTMMA_F32},
                   {"float32", SOFTMMA_F32}, {"tf32", SOFTMMA_XF32},     {"fp16", SOFTMMA_F16},
                   {"float16", SOFTMMA_F16}, {"bfloat16", SOFTMMA_BF16}, {"fp6", SOFTMMA_E2M3},
                   {"bf6", SOFTMMA_E3M2},    {"fp4", SOFTMMA_E2M1},      {"s32", SOFTMMA_I32},
                   {"int32", SOFTMMA_I32},   {"s8", SOFTMMA_I8},         {"int8", SOFTMMA_I8},
                   {"uint8", SOFTMMA_U8}};
    for (softmma_format format = SOFTMMA_F64; smm_format_exists(format); format++)
        if (strcasecmp(name, smm_format_name(format)) == 0) return format;
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        if (strcasecmp(name, aliases[i].name) == 0) return aliases[i].format;
    return SOFTMMA_NO_FORMAT;
}

softmma_status softmma_format_find(const char *name, const char *arch, softmma_format *format) {
    SMM_REQUIRE(name);
    SMM_REQUIRE(format);
    if (strcasecmp(name, "fp8") == 0 || strcasecmp(name, "bf8") == 0)
        return find_own_format(name, arch, format);
    softmma_format found = search(name);
    if (!found)
        return SMM_INVALID("unknown format '%.64s'; some are f16, bf16, f32, xf32, fp8 and i8",
                           name);
    *format = found;
    return SOFTMMA_OK;
}

uint64_t softmma_encode(softmma_format format, double value, uint32_t flags) {
    return smm_format_exists(format) ? smm_encode(format, smm_from_double(value), flags) : 0;
}

double softmma_decode(softmma_format format, uint64_t bits) {
    return smm_format_exists(format) ? smm_to_double(smm_decode(format, bits)) : NAN;
}
