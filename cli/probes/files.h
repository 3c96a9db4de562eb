/* Probe files, as docs/vectors.md defines them: a card's results for one instruction. */
#ifndef SOFTMMA_PROBES_FILES_H
#define SOFTMMA_PROBES_FILES_H

#include "cli/support/report.h"
#include "list.h"

#include <stdio.h>

void probe_write_header(FILE *file, const softmma_arch *arch, const probe *p);

/* `inputs` is a case as it was before it ran. The executor's result is noted unless it is NULL. */
void probe_write_case(FILE *file, const probe *p, const uint32_t *inputs, const uint32_t *result,
                      const uint32_t *executors);

/* Runs a file's cases on `card`, or if that is NULL on the executor. Prints those that differ, and
 * adds to the counts. */
exit_status probe_replay(const char *path, const softmma_context *card, int64_t *passed,
                         int64_t *failed);

#endif
