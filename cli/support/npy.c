/* A file is a magic string, a version, the header's length, a Python dictionary such as
 * {'descr': '<f2', 'fortran_order': False, 'shape': (3, 4), } and then the elements. */
#include "npy.h"

#include "files.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAGIC_BYTES = 6, MAX_HEADER = 65535, MAX_DIMENSIONS = 3, WORD_BYTES = 32, ALIGNMENT = 64 };

static const char MAGIC[] = "\x93NUMPY";
static const int64_t MAX_EXTENT = INT64_C(1) << 40;
static const char HOST_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

typedef struct header {
    char descr[WORD_BYTES];
    bool structured, fortran_order;
    int dimensions;
    int64_t shape[MAX_DIMENSIONS];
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
    for (h->dimensions = 0; !take(at, ")"); h->dimensions++) {
        if (!isdigit((unsigned char)**at)) return false;
        char *end;
        int64_t extent = strtoll(*at, &end, 10);
        if (h->dimensions < MAX_DIMENSIONS) h->shape[h->dimensions] = extent;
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

static exit_status read_bytes(void *bytes, size_t count, FILE *file, const char *path,
                              const char *part) {
    if (fread(bytes, 1, count, file) == count) return EXIT_OK;
    if (ferror(file)) return file_error("read", path);
    return BAD_INPUT("%s is truncated: it ends within its %s", path, part);
}

static exit_status read_magic(FILE *file, const char *path) {
    char magic[MAGIC_BYTES];
    size_t length = fread(magic, 1, sizeof magic, file);
    if (ferror(file)) return file_error("read", path);
    if (length == 0) return BAD_INPUT("%s is empty, not a .npy file", path);
    if (memcmp(magic, MAGIC, length) == 0) return EXIT_OK;
    if (length > 1 && memcmp(magic, "PK", 2) == 0)
        return BAD_INPUT("%s is a zip archive such as .npz, not a .npy file; use numpy.save", path);
    return BAD_INPUT("%s is not a .npy file; use numpy.save", path);
}

static exit_status read_header(header *h, FILE *file, const char *path) {
    TRY(read_magic(file, path));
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
    x->kind = kind;
    x->bytes = bytes;
    x->format = format;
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
    return BAD_INPUT("%s has dtype '%s'; it must hold real numbers of at most 8 bytes", x->name,
                     descr);
}

static exit_status set_shape(array *x, const header *h) {
    if (h->dimensions != 2 && h->dimensions != 3)
        return BAD_INPUT("%s has %d dimension%s; a matrix has 2 and a batch of them 3", x->name,
                         h->dimensions, h->dimensions == 1 ? "" : "s");
    int64_t span = x->bytes;
    for (int i = 0; i < h->dimensions; i++)
        if (h->shape[i] > MAX_EXTENT ||
            (h->shape[i] && __builtin_mul_overflow(span, h->shape[i], &span)))
            return BAD_INPUT("%s has a shape beyond the limits of 2^40 a side and 2^63 bytes",
                             x->name);
    x->batched = h->dimensions == 3;
    x->batch = x->batched ? h->shape[0] : 1;
    x->rows = h->shape[h->dimensions - 2];
    x->cols = h->shape[h->dimensions - 1];
    x->fortran_order = h->fortran_order;
    return EXIT_OK;
}

/* A pipe does not tell its size, so memory grows as the data comes, whatever the header claims. */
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

static exit_status read_elements(array *x, FILE *file) {
    int64_t bytes = array_count(x) * x->bytes;
    struct stat about;
    if (fstat(fileno(file), &about) != 0 || !S_ISREG(about.st_mode))
        return read_stream(x, file, bytes);
    int64_t held = about.st_size - ftello(file);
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

exit_status npy_read_file(array *x, FILE *file, const char *path) {
    *x = (array){.name = path};
    header h = {0};
    TRY(read_header(&h, file, path));
    TRY(set_dtype(x, h.descr));
    TRY(set_shape(x, &h));
    TRY(read_elements(x, file));
    if (h.descr[0] == (HOST_ORDER == '<' ? '>' : '<')) swap_bytes(x);
    return EXIT_OK;
}

exit_status npy_read(array *x, const char *path) {
    *x = (array){0};
    FILE *file;
    TRY(input_open(&file, path));
    exit_status status = npy_read_file(x, file, path);
    input_close(file);
    return status;
}

/* ---- Writing ---- */

bool npy_has_format(softmma_format format) {
    for (int i = 0; i < DTYPES; i++)
        if (dtypes[i].format == format) return true;
    return false;
}

void npy_write(FILE *file, const array *x) {
    char batch[WORD_BYTES] = "", text[4 * ALIGNMENT];
    if (x->batched) snprintf(batch, sizeof batch, "%" PRId64 ", ", x->batch);
    int length = snprintf(
        text, sizeof text,
        "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (%s%" PRId64 ", %" PRId64 "), }",
        x->bytes == 1 ? '|' : HOST_ORDER, npy_has_format(x->format) ? x->kind : 'u', x->bytes,
        x->fortran_order ? "True" : "False", batch, x->rows, x->cols);

    /* Spaces and a newline pad the header, so that the elements are aligned. */
    int before = MAGIC_BYTES + 4;
    int padded = (before + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - before;
    fprintf(file, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, padded, 0, padded - 1, text);
    fwrite(x->data, x->bytes, array_count(x), file);
}
