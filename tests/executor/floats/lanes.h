/* Runs one instruction on many cases, by way of the probes that `softmma validate` holds. */
#ifndef SOFTMMA_TEST_LANES_H
#define SOFTMMA_TEST_LANES_H

#include "cli/probes/run.h"
#include "executor/instructions/bits.h"
#include "harness.h"

enum { USUAL_MODE = 0xf0, FP16_OVFL = 1 << 23 };

/* What a result's registers hold beforehand. */
#define NOISE 0xdeadbeefU

typedef struct lanes {
    const prober *prober;
    probe_cases cases;
} lanes;

/* Room for `count` cases, each with this MODE and with zeros for sources. */
lanes lanes_new(const char *arch, const char *name, int count, uint32_t mode);
void lanes_run(const lanes *l);

/* A case's sources, one after another. */
static inline uint32_t *lanes_in(const lanes *l, int i) {
    return probe_case(&l->cases, i) + 1;
}

static inline uint32_t *lanes_out(const lanes *l, int i) {
    return probe_result(&l->cases, i);
}

/* Elements of `bits` bits, packed from the lowest. */
uint64_t element_get(const uint32_t *words, int bits, int i);
void element_set(uint32_t *words, int bits, int i, uint64_t value);

/* One case whose sources are a register each. */
typedef struct known {
    const char *name;
    uint32_t mode, sources[3], result;
} known;

/* A 16-bit result is compared without the register's other half. */
void expect_known(const char *arch, const known *cases, int count);

/* Runs a kernel on `count` threads, a multiple of 64, each with its own `words`. `host` is one of
 * softmma_cpu_kernel()'s names, or NULL. */
void run_image(const void *image, const char *arch, const char *host, const char *kernel,
               void *data, int count, int words);

/* Likewise for a kernel of kernels.h. */
void run_compiled(const char *arch, const char *kernel, void *data, int count, int words);

#endif
