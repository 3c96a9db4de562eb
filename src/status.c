#include "status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 400, LARGEST_DESCRIPTOR = 4096 };

static _Thread_local char message[MESSAGE_BYTES];

void smm_set_error(const char *format, ...) {
    char text[MESSAGE_BYTES]; /* the old message may be an argument */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, sizeof text);
}

const char *softmma_last_error(void) {
    return message;
}

const char *softmma_version(void) {
    return SOFTMMA_VERSION;
}

softmma_status smm_read_sized(void *copy, size_t size, const void *given, size_t least,
                              const char *type) {
    if (!given) return SMM_INVALID("the %s is NULL", type);
    size_t given_size = *(const size_t *)given;
    if (given_size < least || given_size > LARGEST_DESCRIPTOR)
        return SMM_INVALID("the size field is %zu; set it to sizeof(%s)", given_size, type);
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i])
            return SMM_UNSUPPORTED("the %s sets a field that this version does not know", type);

    if (given_size < size) memset(copy, 0, size);
    memcpy(copy, given, given_size < size ? given_size : size);
    return SOFTMMA_OK;
}
