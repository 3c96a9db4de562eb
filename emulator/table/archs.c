#include "../table.h"

#define OCP SOFTMMA_E4M3, SOFTMMA_E5M2
#define FNUZ SOFTMMA_E4M3_FNUZ, SOFTMMA_E5M2_FNUZ

// clang-format off
const smm_arch smm_archs[SMM_ARCH_COUNT] = {
    {"gfx908",  "CDNA1",     "mi100",                                                    SMM_GFX908,       64, smm_cdna_rows},
    {"gfx90a",  "CDNA2",     "mi200 mi210 mi250 mi250x",                                 SMM_GFX90A,       64, smm_cdna_rows},
    {"gfx942",  "CDNA3",     "mi300 mi300a mi300x mi308x mi325x",                        SMM_GFX942,       64, smm_cdna_rows, FNUZ},
    {"gfx950",  "CDNA4",     "mi350 mi350x mi355x",                                      SMM_GFX950,       64, smm_cdna_rows, OCP},
    {"gfx1100", "RDNA3",     "rx7900xt rx7900xtx w7800 w7900",                           SMM_GFX1100,      32, smm_rdna_rows},
    {"gfx1101", "RDNA3",     "rx7700xt rx7800xt",                                        SMM_GFX11_OTHERS, 32, smm_rdna_rows},
    {"gfx1102", "RDNA3",     "rx7600",                                                   SMM_GFX11_OTHERS, 32, smm_rdna_rows},
    {"gfx1103", "RDNA3",     "780m",                                                     SMM_GFX11_OTHERS, 32, smm_rdna_rows},
    {"gfx1150", "RDNA3.5",   "890m",                                                     SMM_GFX11_OTHERS, 32, smm_rdna_rows},
    {"gfx1151", "RDNA3.5",   "8060s",                                                    SMM_GFX1151,      32, smm_rdna_rows},
    {"gfx1152", "RDNA3.5",   "860m",                                                     SMM_GFX11_OTHERS, 32, smm_rdna_rows},
    {"gfx1153", "RDNA3.5",   "820m",                                                     SMM_GFX11_OTHERS, 32, smm_rdna_rows},
    {"gfx1200", "RDNA4",     "rx9060xt",                                                 SMM_GFX1200,      32, smm_rdna_rows, OCP},
    {"gfx1201", "RDNA4",     "r9700 rx9070 rx9070xt",                                    SMM_GFX1201,      32, smm_rdna_rows, OCP},
    {"sm_70",   "Volta",     "v100",                                                     SMM_SM70,         32, smm_nvidia_rows},
    {"sm_75",   "Turing",    "rtx2060 rtx2070 rtx2080 rtx2080ti t4",                     SMM_SM75,         32, smm_nvidia_rows},
    {"sm_80",   "Ampere",    "a30 a100 a800",                                            SMM_SM80,         32, smm_nvidia_rows},
    {"sm_86",   "Ampere",    "a2 a10 a10g a40 rtx3060 rtx3070 rtx3080 rtx3090 rtxa6000", SMM_SM86,         32, smm_nvidia_rows},
    {"sm_89",   "Ada",       "l4 l20 l40 l40s rtx4060 rtx4070 rtx4080 rtx4090",          SMM_SM89,         32, smm_nvidia_rows, OCP},
    {"sm_90",   "Hopper",    "gh200 h20 h100 h200 h800",                                 SMM_SM90,         32, smm_nvidia_rows, OCP},
    {"sm_100",  "Blackwell", "b100 b200 gb200",                                          SMM_SM100,        32, smm_nvidia_rows, OCP},
    {"sm_120",  "Blackwell", "rtx5060 rtx5070 rtx5080 rtx5090 rtxpro6000",               SMM_SM120,        32, smm_nvidia_rows, OCP},
};
// clang-format on

static softmma_format format_on(const smm_arch *arch, int format) {
    if (format == SMM_OWN_FP8) return arch->fp8;
    return format == SMM_OWN_BF8 ? arch->bf8 : (softmma_format)format;
}

smm_instruction smm_instruction_of(const smm_arch *arch, const smm_row *row) {
    bool measured = row->measured & arch->target, published = row->published & arch->target;
    bool both_waves = row->scheme == SMM_WMMA11 || row->scheme == SMM_WMMA12;
    const softmma_arithmetic *constants = &row->arithmetic->constants;
    softmma_instruction info = {
        .name = row->name,
        .arithmetic = constants->name,
        .m = row->m,
        .n = row->n,
        .k = row->k,
        .blocks = row->blocks,
        .a = format_on(arch, row->a),
        .b = format_on(arch, row->b),
        .d = format_on(arch, row->d),
        .waves = both_waves ? 32 | 64 : arch->wave,
        .modifiers = row->modifiers & ~SMM_UNUSUAL,
        .evidence = measured    ? SOFTMMA_MEASURED
                    : published ? SOFTMMA_PUBLISHED
                                : SOFTMMA_ASSUMED,
        .nan_bits_known = measured && row->arithmetic->nan_bits_known,
        .has_layout = row->scheme != SMM_OPAQUE,
    };
    if (row->modifiers & SOFTMMA_HAS_SCALES) {
        info.scale = constants->scale ? constants->scale : SOFTMMA_E8M0;
        info.scale_block = constants->scale ? constants->scale_block : SOFTMMA_SCALE_BLOCK;
    }
    return (smm_instruction){info, row};
}
