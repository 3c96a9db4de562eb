/* What `softmma fit` prints. `written` is the arithmetic file's name, or NULL if there is none. */
#ifndef SOFTMMA_FIT_REPORT_H
#define SOFTMMA_FIT_REPORT_H

#include "analysis/fit/fit.h"
#include "support/report.h"

exit_status fit_report_text(FILE *file, const fit_result *result, const char *written);
exit_status fit_report_json(FILE *file, const fit_result *result, const char *written);

#endif
