/* The arithmetic that the drop-in libraries use. */
#ifndef SMM_COMPAT_ARCH_H
#define SMM_COMPAT_ARCH_H

#include <stdbool.h>

/* The architecture that SOFTMMA_ARCH names, or "native", or else the HIP device's, in static
 * storage. For a bad value, or if the user asked for AMD's libraries, prints the cause on behalf of
 * `library` and returns NULL. */
const char *smm_compat_arch(const char *library);

bool smm_is_native(const char *arch);

/* Prints a line with a cause that no status code of the library could convey. */
void smm_compat_complain(const char *library, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
