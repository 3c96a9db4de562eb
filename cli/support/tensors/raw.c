#include "raw.h"

#include "analysis/text.h"
#include "elements.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NO_OFFSET = -1 };

/* A file has no architecture, so "fp8" and "bf8" are refused. */
static softmma_status find_type(const char *description, softmma_format *format) {
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(description, ":"), description);
    return softmma_format_find(name, NULL, format);
}

bool raw_is_described(const char *description) {
    softmma_format format;
    return strchr(description, ':') && find_type(description, &format) == SOFTMMA_OK;
}

exit_status raw_refuse_type(const char *description) {
    softmma_format format;
    find_type(description, &format);
    return BAD_INPUT("raw bytes are FILE:TYPE:SHAPE, as in a.bin:bf16:64x128; %s",
                     softmma_last_error());
}

/* Reads SHAPE[:OFFSET]. A shape of too many axes has their count, and only the first extents. */
static bool parse_layout(const char *text, axes *shape, int64_t *offset) {
    char *end;
    *shape = (axes){0};
    do {
        if (!isdigit((unsigned char)*text)) return false;
        int64_t extent = strtoll(text, &end, 10);
        if (shape->count < MAX_AXES) shape->at[shape->count] = extent;
        shape->count++;
        text = end + 1;
    } while (*end && strchr("xX,", *end));
    *offset = NO_OFFSET;
    return !*end || (*end == ':' && parse_integer(text, offset) && *offset >= 0);
}

static exit_status refuse_size(const array *x, const char *path, int64_t bytes, int64_t held) {
    bool is_unpacked = bytes < array_count(x) && held == array_count(x);
    const char *advice = is_unpacked    ? "; if each has a byte, read them as u8 and add --stored"
                         : held > bytes ? "; to read a part of it, add an offset, such as :0"
                                        : "";
    return BAD_INPUT("%s has %" PRId64 " bytes, but %s of %s take %" PRId64 "%s", path, held,
                     spell_shape(x->shape).text, format_name(x->format), bytes, advice);
}

static exit_status go_to_offset(FILE *file, const char *path, int64_t offset, int64_t bytes) {
    if (fseeko(file, 0, SEEK_SET) != 0)
        return BAD_INPUT("%s is a pipe, and an offset needs a file", path);
    int64_t held = bytes_left(file);
    if (held >= 0 && held - offset < bytes)
        return BAD_INPUT("%s has %" PRId64 " bytes, too few for %" PRId64 " at offset %" PRId64,
                         path, held, bytes, offset);
    return fseeko(file, offset, SEEK_SET) == 0 ? EXIT_OK : file_error("read", path);
}

exit_status raw_read(array *x, FILE *file, const char *path, const char *description) {
    softmma_format format;
    axes shape;
    int64_t offset;
    TRY(checked(find_type(description, &format)));
    if (!parse_layout(strchr(description, ':') + 1, &shape, &offset))
        return BAD_INPUT("%s must end with a shape such as 64x128, or with that and an offset in "
                         "bytes, such as 64x128:4096",
                         x->name);
    array_set_format(x, format);
    TRY(array_set_shape(x, shape));

    int bits = softmma_format_describe(format)->bits;
    if (bits > 8) bits = 8 * x->bytes;
    int64_t bytes = packed_size(x, bits), held = bytes_left(file);
    if (bytes < 0) return BAD_INPUT("%s does not fill whole bytes at %d bits each", x->name, bits);
    if (offset != NO_OFFSET)
        TRY(go_to_offset(file, path, offset, bytes));
    else if (held >= 0 && held != bytes)
        return refuse_size(x, path, bytes, held);
    TRY(elements_read(x, file, bits, false));
    if (offset != NO_OFFSET || getc(file) == EOF) return EXIT_OK;
    return BAD_INPUT("%s has more bytes than the %" PRId64 " that %s of %s take", path, bytes,
                     spell_shape(shape).text, format_name(format));
}
