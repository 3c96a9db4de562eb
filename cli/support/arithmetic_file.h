/* The file that --arithmetic names. */
#ifndef SOFTMMA_ARITHMETIC_FILE_H
#define SOFTMMA_ARITHMETIC_FILE_H

#include "analysis/arithmetic_set.h"
#include "options.h"

#define ARITHMETIC_OPTION(help, target) TEXT_OPTION("--arithmetic", "FILE", help, target)

/* "-" is standard input. The set lasts as long as the session. */
exit_status arithmetic_file_read(session *s, arithmetic_set *set, const char *path);

#endif
