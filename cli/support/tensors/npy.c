/* A file is a magic string, a version, the header's length, a Python dictionary such as
 * {'descr': '<f2', 'fortran_order': False, 'shape': (3, 4), } and then the elements. */
#include "npy.h"

#include "cli/support/shapes.h"
#include "elements.h"
#include "names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER = 65535, WORD_BYTES = 32, ALIGNMENT = 64 };

static const char HOST_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

typedef struct header {
    char descr[WORD_BYTES];
    bool structured, fortran_order;
    axes shape; /* one of too many axes has their count, and only the first extents */
} header;

/* ---- The dictionary: each function moves *at past what it finds ---- */

static bool take(const char **at, const char *token) {
    while (isspace((unsigned char)**at))
        ++*at;
    if (strncmp(*at, token, strlen(token)) != 0) return false;
    *at += strlen(token);
    return true;
}

static bool take_string(const char **at, char word[WORD_BYTES]) {
    if (!take(at, "'") && !take(at, "\"")) return false;
    const char *end = strchr(*at, (*at)[-1]);
    if (!end) return false;
    snprintf(word, WORD_BYTES, "%.*s", (int)(end - *at), *at);
    *at = end + 1;
    return true;
}

static bool take_shape(const char **at, header *h) {
    if (!take(at, "(")) return false;
    for (h->shape.count = 0; !take(at, ")"); h->shape.count++) {
        if (!isdigit((unsigned char)**at)) return false;
        char *end;
        int64_t extent = strtoll(*at, &end, 10);
        if (h->shape.count < MAX_AXES) h->shape.at[h->shape.count] = extent;
        *at = end;
        take(at, "L"); /* as Python 2 wrote it */
        take(at, ",");
    }
    return true;
}

static bool take_dictionary(const char *at, header *h) {
    bool has_descr = false, has_order = false, has_shape = false;
    if (!take(&at, "{")) return false;
    while (!take(&at, "}")) {
        char key[WORD_BYTES];
        if (!take_string(&at, key) || !take(&at, ":")) return false;
        if (strcmp(key, "descr") == 0) {
            h->structured = take(&at, "[");
            if (h->structured || !(has_descr = take_string(&at, h->descr))) return false;
        } else if (strcmp(key, "fortran_order") == 0) {
            h->fortran_order = take(&at, "True");
            if (!(has_order = h->fortran_order || take(&at, "False"))) return false;
        } else if (strcmp(key, "shape") != 0 || !(has_shape = take_shape(&at, h))) {
            return false;
        }
        take(&at, ",");
    }
    return has_descr && has_order && has_shape;
}

/* ---- Reading ---- */

static exit_status read_header(header *h, FILE *file, const char *path) {
    uint8_t version[2], size[4] = {0};
    TRY(read_bytes(version, sizeof version, file, path, "header"));
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return BAD_INPUT("%s has .npy version %d.%d; only 1.0, 2.0 and 3.0 are known", path,
                         version[0], version[1]);
    TRY(read_bytes(size, version[0] == 1 ? 2 : 4, file, path, "header"));
    if (size[2] || size[3])
        return BAD_INPUT("%s has a header longer than the limit of %d bytes", path, MAX_HEADER);

    char text[MAX_HEADER + 1] = "";
    TRY(read_bytes(text, size[0] | size[1] << 8, file, path, "header"));
    if (take_dictionary(text, h)) return EXIT_OK;
    if (h->structured) return BAD_INPUT("%s has a structured dtype, not plain numbers", path);
    return BAD_INPUT("%s has a damaged header: it must give descr, fortran_order and shape", path);
}

/* NumPy's own types. The library has no format for most of the integers. */
static const struct dtype {
    const char *code;
    softmma_format format;
} dtypes[] = {{"f8", SOFTMMA_F64},
              {"f4", SOFTMMA_F32},
              {"f2", SOFTMMA_F16},
              {"i8"},
              {"i4", SOFTMMA_I32},
              {"i2"},
              {"i1", SOFTMMA_I8},
              {"u8"},
              {"u4"},
              {"u2"},
              {"u1", SOFTMMA_U8},
              {"b1", SOFTMMA_U8}};

enum { DTYPES = sizeof dtypes / sizeof dtypes[0] };

static exit_status take_dtype(array *x, char kind, int bytes, softmma_format format) {
    array_set_type(x, kind, bytes, format);
    return EXIT_OK;
}

static exit_status set_dtype(array *x, const char *descr) {
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    for (int i = 0; i < DTYPES; i++)
        if (strcmp(code, dtypes[i].code) == 0)
            return take_dtype(x, code[0], code[1] - '0', dtypes[i].format);

    /* ml_dtypes: only bfloat16 and float8_e5m2 can be told from the header. */
    if (strcmp(code, "V2") == 0) return take_dtype(x, 'f', 2, SOFTMMA_BF16);
    if (strcmp(code, "f1") == 0) return take_dtype(x, 'f', 1, SOFTMMA_E5M2);
    x->from_ml_dtypes = *descr == '<' || *descr == '>';
    if (strcmp(code, "V1") == 0) return take_dtype(x, 'V', 1, SOFTMMA_NO_FORMAT);
    if (*code == 'O')
        return BAD_INPUT("%s has dtype '|O': it is a pickle of Python objects, and is never read; "
                         "save an array of numbers",
                         x->name);
    return BAD_INPUT("%s has dtype '%s'; it must hold real numbers of at most 8 bytes", x->name,
                     show_safely(descr).text);
}

exit_status npy_read_after_magic(array *x, FILE *file) {
    header h = {0};
    TRY(read_header(&h, file, x->name));
    TRY(set_dtype(x, h.descr));
    TRY(array_set_shape(x, h.shape));
    char order = strchr("<>", h.descr[0]) ? h.descr[0] : HOST_ORDER;
    TRY(elements_read(x, file, 8 * x->bytes, order == '>'));
    return h.fortran_order ? array_take_fortran_order(x) : EXIT_OK;
}

exit_status npy_read(array *x, FILE *file) {
    char magic[NPY_MAGIC_BYTES];
    TRY(read_bytes(magic, sizeof magic, file, x->name, "header"));
    if (memcmp(magic, NPY_MAGIC, sizeof magic) == 0) return npy_read_after_magic(x, file);
    return BAD_INPUT("%s is not a .npy file", x->name);
}

/* ---- Writing ---- */

bool npy_has_format(softmma_format format) {
    for (int i = 0; i < DTYPES; i++)
        if (dtypes[i].format == format) return true;
    return false;
}

void npy_write(FILE *file, const array *x) {
    char text[ALIGNMENT + sizeof(spelling)];
    int length = snprintf(
        text, sizeof text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
        x->bytes == 1 ? '|' : HOST_ORDER, npy_has_format(x->format) ? x->kind : 'u', x->bytes);
    for (int i = 0; i < x->shape.count; i++)
        length += snprintf(text + length, sizeof text - length, "%s%" PRId64, i ? ", " : "",
                           x->shape.at[i]);
    length +=
        snprintf(text + length, sizeof text - length, "%s), }", x->shape.count == 1 ? "," : "");

    /* Spaces and a newline pad the header, so that the elements are aligned. */
    int before = NPY_MAGIC_BYTES + 4;
    int padded = (before + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - before;
    fprintf(file, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, padded % 256, padded / 256, padded - 1,
            text);
    fwrite(x->data, x->bytes, array_count(x), file);
}
