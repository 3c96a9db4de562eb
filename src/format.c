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

/* Other names, among them those of NumPy, ml_dtypes and PyTorch. "float" is not one: it has 32 bits
 * in PyTorch and 64 in NumPy. A null ends each row. */
static const char *const aliases[][4] = {
    [SOFTMMA_F64] = {"fp64", "float64", "double"},
    [SOFTMMA_F32] = {"fp32", "float32"},
    [SOFTMMA_XF32] = {"tf32"},
    [SOFTMMA_F16] = {"fp16", "float16", "half"},
    [SOFTMMA_BF16] = {"bfloat16"},
    [SOFTMMA_E4M3] = {"e4m3fn", "float8_e4m3fn", "f8_e4m3"},
    [SOFTMMA_E5M2] = {"float8_e5m2", "f8_e5m2"},
    [SOFTMMA_E4M3_FNUZ] = {"e4m3fnuz", "float8_e4m3fnuz", "f8_e4m3fnuz"},
    [SOFTMMA_E5M2_FNUZ] = {"e5m2fnuz", "float8_e5m2fnuz", "f8_e5m2fnuz"},
    [SOFTMMA_E2M3] = {"fp6", "float6_e2m3fn"},
    [SOFTMMA_E3M2] = {"bf6", "float6_e3m2fn"},
    [SOFTMMA_E2M1] = {"fp4", "float4_e2m1fn"},
    [SOFTMMA_E8M0] = {"float8_e8m0fnu", "f8_e8m0"},
    [SOFTMMA_I32] = {"s32", "int32"},
    [SOFTMMA_I8] = {"s8", "int8"},
    [SOFTMMA_U8] = {"uint8"},
    [SOFTMMA_I4] = {"int4"},
    [SOFTMMA_U4] = {"uint4"}};

static softmma_format search(const char *name) {
    static const char prefix[] = "torch.";
    if (strncasecmp(name, prefix, sizeof prefix - 1) == 0) name += sizeof prefix - 1;
    for (softmma_format format = SOFTMMA_F64; smm_format_exists(format); format++)
        if (strcasecmp(name, smm_format_name(format)) == 0) return format;
    for (size_t format = 0; format < sizeof aliases / sizeof *aliases; format++)
        for (const char *const *alias = aliases[format]; *alias; alias++)
            if (strcasecmp(name, *alias) == 0) return (softmma_format)format;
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
