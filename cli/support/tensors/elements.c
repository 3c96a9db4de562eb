#include "elements.h"

#include "cli/support/shapes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

exit_status read_bytes(void *bytes, size_t count, FILE *file, const char *name, const char *part) {
    if (fread(bytes, 1, count, file) == count) return EXIT_OK;
    if (ferror(file)) return file_error("read", name);
    return BAD_INPUT("%s is truncated: it ends within its %s", name, part);
}

int64_t bytes_left(FILE *file) {
    struct stat about;
    if (fstat(fileno(file), &about) != 0 || !S_ISREG(about.st_mode)) return -1;
    return about.st_size > ftello(file) ? about.st_size - ftello(file) : 0;
}

int64_t packed_size(const array *x, int bits) {
    int64_t whole = array_count(x) / 8 * bits, rest = array_count(x) % 8 * bits;
    return rest % 8 ? -1 : whole + rest / 8;
}

/* A stream does not tell its size, so memory grows as the data comes, whatever a header claims. */
static exit_status read_stream(array *x, FILE *file, size_t bytes) {
    for (size_t held = 0, room = BUFSIZ;; held = room, room *= 2) {
        if (room > bytes) room = bytes;
        char *grown = realloc(x->data, room ? room : 1);
        if (!grown) return NO_MEMORY(x->name);
        x->data = grown;
        TRY(read_bytes(grown + held, room - held, file, x->name, "data"));
        if (room == bytes) return EXIT_OK;
    }
}

static exit_status read_data(array *x, FILE *file, int64_t bytes) {
    int64_t held = bytes_left(file);
    if (held < 0) return read_stream(x, file, bytes);
    if (held < bytes)
        return BAD_INPUT("%s is truncated: its shape needs %" PRId64
                         " bytes of data, and it has %" PRId64,
                         x->name, bytes, held);
    x->data = malloc(bytes ? bytes : 1);
    if (!x->data) return NO_MEMORY(x->name);
    return read_bytes(x->data, bytes, file, x->name, "data");
}

static void swap_bytes(array *x) {
    uint8_t *element = x->data;
    for (int64_t i = 0; i < array_count(x); i++, element += x->bytes)
        for (int low = 0, high = x->bytes - 1; low < high; low++, high--) {
            uint8_t byte = element[low];
            element[low] = element[high];
            element[high] = byte;
        }
}

/* The array has the shape of its elements, and their packed bytes. */
static exit_status unpack(array *x, int bits) {
    array packed = *x;
    exit_status status = array_allocate(x);
    const uint8_t *from = packed.data;
    uint8_t *to = x->data;
    unsigned pending = 0;
    for (int64_t i = 0, held = 0; status == EXIT_OK && i < array_count(x); i++, held -= bits) {
        if (held < bits) pending |= *from++ << held, held += 8;
        to[i] = pending & ((1 << bits) - 1);
        pending >>= bits;
    }
    array_free(&packed);
    return status;
}

exit_status elements_read(array *x, FILE *file, int bits, bool is_big_endian) {
    TRY(read_data(x, file, packed_size(x, bits)));
    if (is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) swap_bytes(x);
    return bits < 8 ? unpack(x, bits) : EXIT_OK;
}

softmma_status find_stored_format(const char *name, softmma_format *format, bool *is_paired) {
    int length = (int)strlen(name) - 2;
    *is_paired = false;
    if (length > 0 && strcasecmp(name + length, "x2") == 0) {
        char single[32];
        snprintf(single, sizeof single, "%.*s", length - (name[length - 1] == '_'), name);
        *is_paired = softmma_format_find(single, NULL, format) == SOFTMMA_OK &&
                     softmma_format_describe(*format)->bits == 4;
    }
    return *is_paired ? SOFTMMA_OK : softmma_format_find(name, NULL, format);
}

exit_status double_last_axis(array *x) {
    axes shape = x->shape;
    shape.at[shape.count - 1] *= 2;
    return array_set_shape(x, shape);
}

exit_status elements_split_bytes(array *x) {
    if (x->bytes != 1 || !x->shape.count)
        return BAD_INPUT("%s is not an array of bytes, so it holds no pairs of 4 bits", x->name);
    TRY(array_order_by_rows(x));
    TRY(double_last_axis(x));
    return unpack(x, 4);
}
