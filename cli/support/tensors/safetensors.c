/* A .safetensors file is the length of its header in 8 bytes, the header, and then every tensor's
 * elements with no gaps. The header is JSON such as
 * {"w": {"dtype": "BF16", "shape": [3, 4], "data_offsets": [0, 24]}, "__metadata__": {}}.
 * A sharded model has an index, whose "weight_map" gives each tensor's file. */
#include "cli/support/files.h"
#include "elements.h"
#include "names.h"
#include "readers.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH_BYTES = 8, MAX_HEADER = 100000000 /* the format's own limit */ };

/* The library has no format for most of the integers. */
static const struct dtype {
    const char *name;
    char kind;
    int bits;
    softmma_format format;
} dtypes[] = {{"F64", 'f', 64, SOFTMMA_F64},
              {"F32", 'f', 32, SOFTMMA_F32},
              {"F16", 'f', 16, SOFTMMA_F16},
              {"BF16", 'f', 16, SOFTMMA_BF16},
              {"F8_E4M3", 'f', 8, SOFTMMA_E4M3},
              {"F8_E5M2", 'f', 8, SOFTMMA_E5M2},
              {"F8_E4M3FNUZ", 'f', 8, SOFTMMA_E4M3_FNUZ},
              {"F8_E5M2FNUZ", 'f', 8, SOFTMMA_E5M2_FNUZ},
              {"F8_E8M0", 'f', 8, SOFTMMA_E8M0},
              {"F6_E2M3", 'f', 6, SOFTMMA_E2M3},
              {"F6_E3M2", 'f', 6, SOFTMMA_E3M2},
              {"F4", 'f', 4, SOFTMMA_E2M1},
              {"I64", 'i', 64},
              {"I32", 'i', 32, SOFTMMA_I32},
              {"I16", 'i', 16},
              {"I8", 'i', 8, SOFTMMA_I8},
              {"U64", 'u', 64},
              {"U32", 'u', 32},
              {"U16", 'u', 16},
              {"U8", 'u', 8, SOFTMMA_U8},
              {"BOOL", 'b', 8, SOFTMMA_U8}};

/* ---- JSON ---- */

/* `text` has a zero after its `bytes`. */
static exit_status parse_json(json_object **root, const char *text, int bytes, const char *path) {
    json_tokener *parser = json_tokener_new();
    if (!parser) return NO_MEMORY(path);
    json_tokener_set_flags(parser, JSON_TOKENER_STRICT);
    *root = json_tokener_parse_ex(parser, text, bytes + 1);
    enum json_tokener_error error = json_tokener_get_error(parser);
    json_tokener_free(parser);
    if (*root) return EXIT_OK;
    return BAD_INPUT("%s has damaged JSON: %s", path, json_tokener_error_desc(error));
}

static exit_status read_json(json_object **root, FILE *file, int64_t bytes, const char *path) {
    if (bytes > MAX_HEADER)
        return BAD_INPUT("%s has more JSON than the limit of %d bytes", path, MAX_HEADER);
    char *text = calloc(bytes + 1, 1);
    if (!text) return NO_MEMORY(path);
    exit_status status = read_bytes(text, bytes, file, path, "header");
    int mark = strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    if (status == EXIT_OK) status = parse_json(root, text + mark, (int)bytes - mark, path);
    free(text);
    return status;
}

/* NULL unless it is there and has that type. */
static json_object *member_of(json_object *object, const char *key, json_type type) {
    json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);
    return json_object_is_type(member, type) ? member : NULL;
}

/* `key` gets the name as the file has it. */
static exit_status find_key(const char **key, json_object *object, const char *path,
                            const char *name) {
    name_search search = {path, name};
    json_object_iter at;
    json_object_object_foreachC(object, at) {
        if (name_search_offer(&search, at.key)) *key = at.key;
    }
    return name_search_end(&search);
}

/* A list of too many numbers gives their count, and only the first. None may be negative. */
static bool take_numbers(axes *numbers, json_object *object, const char *key) {
    json_object *list = member_of(object, key, json_type_array);
    if (!list) return false;
    numbers->count = (int)json_object_array_length(list);
    for (int i = 0; i < numbers->count && i < MAX_AXES; i++) {
        json_object *number = json_object_array_get_idx(list, i);
        numbers->at[i] = json_object_get_int64(number);
        if (!json_object_is_type(number, json_type_int) || numbers->at[i] < 0) return false;
    }
    return true;
}

/* ---- One file ---- */

typedef struct entry {
    const char *dtype;
    axes shape;
    int64_t begin, end;
} entry;

static bool take_entry(entry *e, json_object *value) {
    axes offsets = {0};
    e->dtype = json_object_get_string(member_of(value, "dtype", json_type_string));
    if (!take_numbers(&e->shape, value, "shape") || !take_numbers(&offsets, value, "data_offsets"))
        return false;
    e->begin = offsets.at[0];
    e->end = offsets.at[1];
    return e->dtype && offsets.count == 2 && e->begin <= e->end;
}

/* A file of another size has been cut or altered, so even a tensor that is there may be wrong. */
static exit_status check_entries(json_object *header, int64_t held, const char *path) {
    int64_t needed = 0;
    json_object_iter at;
    json_object_object_foreachC(header, at) {
        entry e;
        if (!take_entry(&e, at.val))
            return BAD_INPUT("%s has a damaged header: '%s' must have a dtype, a shape and "
                             "data_offsets",
                             path, show_safely(at.key).text);
        if (e.end > needed) needed = e.end;
    }
    if (held == needed) return EXIT_OK;
    return BAD_INPUT("%s is %s: its tensors take %" PRId64 " bytes, and it has %" PRId64, path,
                     held < needed ? "truncated" : "damaged", needed, held);
}

static exit_status set_dtype(array *x, int *bits, const char *name) {
    for (const struct dtype *d = dtypes; d < dtypes + sizeof dtypes / sizeof *dtypes; d++)
        if (strcmp(d->name, name) == 0) {
            *bits = d->bits;
            array_set_type(x, d->kind, (d->bits + 7) / 8, d->format);
            return EXIT_OK;
        }
    return BAD_INPUT("%s has dtype '%s'; it must hold real numbers of a known type", x->name,
                     show_safely(name).text);
}

static exit_status refuse_six_bits(const array *x, const char *path, int64_t offset) {
    return BAD_INPUT("%s has 6-bit elements, and safetensors does not say how they are packed; if "
                     "the lowest bits come first, read it as %s:%s:%s:%" PRId64,
                     x->name, path, format_name(x->format), spell_index(x->shape).text, offset);
}

static exit_status read_tensor(array *x, FILE *file, json_object *header, const char *path,
                               const char *name) {
    const char *key = NULL;
    entry e = {0};
    int bits;
    json_object_object_del(header, "__metadata__");
    TRY(check_entries(header, bytes_left(file), path));
    TRY(find_key(&key, header, path, name));
    take_entry(&e, json_object_object_get(header, key));
    TRY(set_dtype(x, &bits, e.dtype));
    TRY(array_set_shape(x, e.shape));
    if (packed_size(x, bits) != e.end - e.begin)
        return BAD_INPUT("%s is damaged: its %" PRId64 " bytes are not %s of %s", x->name,
                         e.end - e.begin, spell_shape(x->shape).text, e.dtype);
    if (fseeko(file, e.begin, SEEK_CUR) != 0) return file_error("read", path);
    if (bits == 6) return refuse_six_bits(x, path, ftello(file));
    return elements_read(x, file, bits, false);
}

exit_status safetensors_read(array *x, FILE *file, const char *path, const char *name) {
    uint8_t length[LENGTH_BYTES];
    int64_t bytes = 0;
    TRY(read_bytes(length, sizeof length, file, path, "header"));
    for (int i = 0; i < 4; i++) /* the others are zero in a file of this kind */
        bytes |= (int64_t)length[i] << 8 * i;
    json_object *header = NULL;
    TRY(read_json(&header, file, bytes, path));
    exit_status status = read_tensor(x, file, header, path, name);
    json_object_put(header);
    return status;
}

/* ---- An index ---- */

/* A shard lies beside the index as that was named, not beside the blob that it may be a link to. */
static exit_status name_shard(char **word, json_object *map, const char *path, const char *name) {
    const char *key = NULL;
    if (!map) return BAD_INPUT("%s is JSON with no weight_map, so it is not a model's index", path);
    TRY(find_key(&key, map, path, name));
    const char *shard = json_object_get_string(member_of(map, key, json_type_string));
    if (!shard || strcmp(shard, show_safely(shard).text) != 0)
        return BAD_INPUT("%s gives no file's name for '%s'", path, show_safely(key).text);
    size_t size = strlen(path) + strlen(shard) + strlen(key) + sizeof ":";
    if (!(*word = malloc(size))) return NO_MEMORY(path);
    snprintf(*word, size, "%.*s%s:%s", folder_length(path), path, shard, key);
    return EXIT_OK;
}

exit_status index_find(char **word, FILE *file, const char *path, const char *name) {
    json_object *index = NULL;
    TRY(read_json(&index, file, bytes_left(file), path));
    exit_status status =
        name_shard(word, member_of(index, "weight_map", json_type_object), path, name);
    json_object_put(index);
    return status;
}
