/* Only libxsmm's code generator is linked. Its runtime would start up in every process that loads
 * this library, read and edit the environment, and hand out kernels that crash where executable
 * memory is denied. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "jit.h"

#include <libxsmm_cpuid.h>
#include <libxsmm_generator.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_CODE_BYTES = 128 << 10, MACHINE_CODE = 2, CACHE_SLOTS = 4096, CACHE_PROBES = 32 };

typedef struct entry {
    smm_jit_shape shape;
    smm_jit_kernel *kernel; /* NULL records that there is none */
    size_t bytes;
} entry;

/* A slot is written once, so readers need no lock and a fork cannot catch one held. */
static _Atomic(entry *) cache[CACHE_SLOTS];

static void discard_kernel(entry *e) {
    if (e->kernel) munmap((void *)e->kernel, e->bytes);
    e->kernel = NULL;
}

/* The pages are never writable and executable at once. */
static void install_kernel(entry *e, const void *code, size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return;
    memcpy(pages, code, bytes);
    e->kernel = (smm_jit_kernel *)pages;
    e->bytes = bytes;
    if (mprotect(pages, bytes, PROT_READ | PROT_EXEC) != 0) discard_kernel(e);
}

static void generate_for(entry *e, unsigned target) {
    const smm_jit_shape *s = &e->shape;
    libxsmm_descriptor_blob blob;
    const libxsmm_gemm_descriptor *transposed_product = libxsmm_gemm_descriptor_dinit(
        &blob, s->flags & SMM_JIT_F64 ? LIBXSMM_GEMM_PRECISION_F64 : LIBXSMM_GEMM_PRECISION_F32,
        s->n, s->m, s->k, s->ldb, s->lda, s->ldd, 1, s->flags & SMM_JIT_ADDS ? 1 : 0,
        s->flags & SMM_JIT_TRANSPOSED_A ? LIBXSMM_GEMM_FLAG_TRANS_B : 0,
        LIBXSMM_GEMM_PREFETCH_NONE);
    libxsmm_generated_code code = {.generated_code = malloc(MAX_CODE_BYTES),
                                   .buffer_size = MAX_CODE_BYTES,
                                   .code_type = MACHINE_CODE,
                                   .arch = target};
    if (transposed_product && code.generated_code)
        libxsmm_generator_gemm_kernel(&code, transposed_product);
    if (code.code_size && !code.last_error) install_kernel(e, code.generated_code, code.code_size);
    free(code.generated_code);
    if (e->kernel && s->flags & SMM_JIT_CHAIN && !smm_jit_is_chain(e->kernel, s)) discard_kernel(e);
}

/* Where an AVX-512 kernel splits its accumulators, the AVX2 one is still a chain. */
static entry *generate(const smm_jit_shape *shape) {
    entry *e = calloc(1, sizeof *e);
    if (!e) return NULL;
    e->shape = *shape;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return e;
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw"))
        generate_for(e, LIBXSMM_X86_AVX512_CORE);
    if (!e->kernel) generate_for(e, LIBXSMM_X86_AVX2);
    return e;
}

/* Gives the entry that the slot ends up with, which may be another thread's. */
static entry *fill_slot(_Atomic(entry *) *slot, const smm_jit_shape *shape) {
    entry *made = generate(shape), *earlier = NULL;
    if (!made || atomic_compare_exchange_strong(slot, &earlier, made)) return made;
    discard_kernel(made);
    free(made);
    return earlier;
}

static uint64_t hash(const smm_jit_shape *s) {
    uint64_t fields[] = {s->m, s->n, s->k, s->lda, s->ldb, s->ldd, s->flags}, mixed = 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        mixed = (mixed + fields[i]) * 0x9e3779b97f4a7c15;
    return mixed >> 40;
}

smm_jit_kernel *smm_jit_find(const smm_jit_shape *shape) {
    uint64_t first = hash(shape);
    for (int probe = 0; probe < CACHE_PROBES; probe++) {
        _Atomic(entry *) *slot = &cache[(first + probe) % CACHE_SLOTS];
        const entry *e = *slot;
        if (!e) e = fill_slot(slot, shape);
        if (!e) return NULL;
        if (memcmp(&e->shape, shape, sizeof *shape) == 0) return e->kernel;
    }
    return NULL;
}
