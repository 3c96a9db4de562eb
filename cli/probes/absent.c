/* run.c, in a build that lacks the executor or the hip backend. */
#include "run.h"

const char *probes_unavailable(const softmma_arch *arch) {
    (void)arch;
    return "probes take a build with both the executor and the hip backend";
}

const char *probe_image(const softmma_arch *arch) {
    (void)arch;
    return NULL;
}

const probe *probe_after(const probe *last, const softmma_arch *arch, const char *instruction) {
    (void)last, (void)arch, (void)instruction;
    return NULL;
}

softmma_evidence probe_evidence(const probe *p, const softmma_arch *arch) {
    (void)p, (void)arch;
    return SOFTMMA_ASSUMED;
}

exit_status prober_open(prober **opened, const softmma_arch *arch) {
    (void)opened;
    return UNSUPPORTED("%s", probes_unavailable(arch));
}

void prober_close(prober *p) {
    (void)p;
}

exit_status prober_run(const prober *p, const softmma_context *card, const probe_cases *cases) {
    (void)p, (void)card, (void)cases;
    return UNSUPPORTED("%s", probes_unavailable(NULL));
}
