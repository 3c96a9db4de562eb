/* Reading the files of a comparison. A and B keep their own values, since each architecture rounds
 * them for itself. */
#ifndef SOFTMMA_COMPARE_READ_H
#define SOFTMMA_COMPARE_READ_H

#include "analysed.h"
#include "analysis/compare.h"

/* Fills the request's product, types of A and B, and conversion. `paths` are A's, B's and C's,
 * which may be NULL. */
exit_status compare_read(analysed *x, comparison_request *wanted, const operand_options *options,
                         char *const *paths);

#endif
