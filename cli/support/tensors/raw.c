#include "raw.h"

#include "analysis/text.h"
#include "cli/support/files.h"
#include "elements.h"
#include "readers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static softmma_status parse_type(raw_layout *layout, const char *description) {
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(description, ":"), description);
    return find_stored_format(name, &layout->format, &layout->is_paired);
}

bool raw_parse(raw_layout *layout, const char *description) {
    char *end = strchr(description, ':');
    if (!end || parse_type(layout, description) != SOFTMMA_OK) return false;
    axes shape = {0};
    do {
        if (!isdigit((unsigned char)end[1])) return false;
        int64_t extent = strtoll(end + 1, &end, 10);
        if (shape.count < MAX_AXES) shape.at[shape.count] = extent;
        shape.count++;
    } while (*end && strchr("xX,", *end));
    layout->shape = shape;
    layout->offset = -1;
    return !*end || (*end == ':' && parse_integer(end + 1, &layout->offset) && layout->offset >= 0);
}

exit_status raw_refuse(const char *path, const char *description) {
    if (parse_type(&(raw_layout){0}, description) != SOFTMMA_OK)
        return BAD_INPUT("raw bytes are FILE:TYPE:SHAPE, as in a.bin:bf16:64x128; %s",
                         softmma_last_error());
    return BAD_INPUT("%s:%s must end with a shape such as 64x128, or with that and an offset in "
                     "bytes, such as 64x128:4096",
                     path, description);
}

static exit_status refuse_size(const array *x, FILE *file, const char *path, int64_t bytes) {
    file_kind kind = kind_of_open_file(fileno(file));
    if (kind == FILE_PICKLE) return refuse_pickle(path);
    if (kind == FILE_NPY || kind == FILE_ZIP || kind == FILE_SAFETENSORS)
        return BAD_INPUT("%s is %s, not raw bytes; leave out the type and the shape", path,
                         kind_name(kind));
    int64_t held = bytes_left(file);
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

exit_status raw_read(array *x, FILE *file, const char *path, const raw_layout *layout) {
    array_set_format(x, layout->format);
    TRY(array_set_shape(x, layout->shape));
    if (layout->is_paired) TRY(double_last_axis(x));

    int bits = softmma_format_describe(x->format)->bits;
    if (bits > 8) bits = 8 * x->bytes;
    int64_t bytes = packed_size(x, bits), held = bytes_left(file);
    if (bytes < 0) return BAD_INPUT("%s does not fill whole bytes at %d bits each", x->name, bits);
    bool is_whole_file = layout->offset < 0;
    if (is_whole_file && held >= 0 && held != bytes) return refuse_size(x, file, path, bytes);
    if (!is_whole_file) TRY(go_to_offset(file, path, layout->offset, bytes));
    TRY(elements_read(x, file, bits, false));
    if (!is_whole_file || getc(file) == EOF) return EXIT_OK;
    return BAD_INPUT("%s has more bytes than the %" PRId64 " that %s of %s take", path, bytes,
                     spell_shape(x->shape).text, format_name(x->format));
}
