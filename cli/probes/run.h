/* Running probes on the executor and on a card. */
#ifndef SOFTMMA_PROBES_RUN_H
#define SOFTMMA_PROBES_RUN_H

#include "cases.h"
#include "cli/support/report.h"

/* The probes of one architecture, loaded. */
typedef struct prober prober;

/* Why an architecture's probes cannot run in this build, or NULL if they can. */
const char *probes_unavailable(const softmma_arch *arch);

/* Their code object, or NULL. */
const char *probe_image(const softmma_arch *arch);

exit_status prober_open(prober **opened, const softmma_arch *arch);
void prober_close(prober *p);

/* The architecture's next probe after `last`, which may be NULL; or NULL. Unless `instruction` is
 * NULL, it is a probe's name, or a mnemonic that stands for all its forms. */
const probe *probe_after(const probe *last, const softmma_arch *arch, const char *instruction);

softmma_evidence probe_evidence(const probe *p, const softmma_arch *arch);

/* Replaces the cases' results with those of the context's GPU, or if `card` is NULL, of the
 * executor. */
exit_status prober_run(const prober *p, const softmma_context *card, const probe_cases *cases);

#endif
