/* The directed cases of a capture, which `softmma fit` needs to tell constants apart. */
#ifndef SOFTMMA_CAPTURE_DIRECTED_H
#define SOFTMMA_CAPTURE_DIRECTED_H

#include "analysis/validation/trial.h"

/* Gets each case with the tested backend's result, and whether the trusted one's differs. */
typedef void directed_visitor(void *user, const vector_case *one, bool surprising);

/* Runs `count` probes of the trial's op on both its backends, and adds the cases that refute a fit
 * to them. */
softmma_status directed_run(const trial *t, int64_t count, directed_visitor *visit, void *user);

#endif
