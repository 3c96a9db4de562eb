#include "error.h"

#include <stdarg.h>
#include <stdio.h>

bool smx_fail(smx_error *error, smx_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return false;
}
