/* What the analyses write to a stream, as a Python string. */
#include "binding.h"

#include <stdlib.h>
#include <string.h>

/* open_memstream drops what it has no memory for, and says nothing. */
static ssize_t append(void *cookie, const char *bytes, size_t count) {
    text *t = cookie;
    char *grown = t->lost_some ? NULL : realloc(t->bytes, t->length + count);
    t->lost_some = !grown;
    if (!grown) return 0;
    memcpy(grown + t->length, bytes, count);
    t->bytes = grown;
    t->length += count;
    return (ssize_t)count;
}

FILE *text_open(text *t) {
    return fopencookie(t, "w", (cookie_io_functions_t){.write = append});
}

bool text_close(text *t, FILE *file) {
    return fclose(file) == 0 && !t->lost_some;
}

PyObject *text_string(const text *t) {
    return PyUnicode_FromStringAndSize(t->bytes, (Py_ssize_t)t->length);
}
