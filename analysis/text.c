#include "text.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

bool parse_integer(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return end != text && !*end && errno == 0;
}
