/* The instruction sets that this build has kernels for, and this CPU can run. */
#include "kernel.h"

#include <string.h>

#if defined __x86_64__
extern const smm_isa smm_isa_avx512vnni, smm_isa_avx512, smm_isa_avx2, smm_isa_sse2;

static const smm_isa *isa_at(size_t index) {
    static const smm_isa *const isas[] = {&smm_isa_avx512vnni, &smm_isa_avx512, &smm_isa_avx2,
                                          &smm_isa_sse2};
    /* Every processor with these two has F16C as well. */
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    bool vnni = avx512 && __builtin_cpu_supports("avx512vnni");
    size_t lacking = (size_t)!vnni + !avx512 + !avx2;
    return index < 4 - lacking ? isas[lacking + index] : NULL;
}
#elif defined __aarch64__
extern const smm_isa smm_isa_neon;

static const smm_isa *isa_at(size_t index) {
    return index == 0 ? &smm_isa_neon : NULL;
}
#else
static const smm_isa *isa_at(size_t index) {
    (void)index;
    return NULL;
}
#endif

const char *softmma_cpu_kernel(size_t index) {
    const smm_isa *isa = isa_at(index);
    return isa ? isa->name : NULL;
}

const smm_isa *smm_isa_find(const char *name) {
    const smm_isa *isa;
    for (size_t i = 0; (isa = isa_at(i)); i++)
        if (!name || strcmp(name, isa->name) == 0) break;
    return isa;
}

bool smm_plan_init(smm_plan *plan, const smm_isa *isa, const softmma_arithmetic *arithmetic,
                   bool sparse, int64_t cols) {
    if (!isa) return false;
    *plan = (smm_plan){.isa = isa,
                       .arithmetic = *arithmetic,
                       .family = smm_family_of(arithmetic),
                       .sparse = sparse};
    plan->kernel = isa->kernel_for(plan);
    if (isa->narrower && cols != plan->kernel->narrowest && 2 * cols <= plan->kernel->col_step) {
        plan->isa = isa->narrower;
        plan->kernel = plan->isa->kernel_for(plan);
    }
    return true;
}
