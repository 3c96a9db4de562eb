#include "tensor.h"

#include "cli/support/files.h"
#include "cli/support/pipes.h"
#include "npy.h"
#include "raw.h"
#include "readers.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HEAD_BYTES = 512 };

/* A word in its two parts. */
typedef struct source {
    char *path;
    const char *selector; /* what follows the path and a colon, or NULL */
    bool is_shard;        /* an index named it */
} source;

static exit_status read_word(array *x, const char *word, bool is_shard);

/* Paths and names may both have colons, so the path is the word's longest start that exists. */
static exit_status split(source *from, const char *word) {
    if (!(from->path = strdup(word))) return NO_MEMORY(word);
    while (strcmp(from->path, "-") != 0 && access(from->path, F_OK) != 0) {
        char *colon = strrchr(from->path, ':');
        if (!colon) return file_error("read", word);
        *colon = '\0';
        from->selector = word + (colon + 1 - from->path);
    }
    return EXIT_OK;
}

/* A model's folder stands for its weights, under the names that Hugging Face gives them. */
static exit_status enter_folder(source *from) {
    static const char *const names[] = {"model.safetensors", "model.safetensors.index.json",
                                        "pytorch_model.bin"};
    struct stat about;
    if (strcmp(from->path, "-") == 0 || stat(from->path, &about) != 0 || !S_ISDIR(about.st_mode))
        return EXIT_OK;
    const char *slash = from->path[folder_length(from->path)] ? "/" : "";
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%s%s%s", from->path, slash, names[i]);
        if (access(file, F_OK) != 0) continue;
        free(from->path);
        return (from->path = strdup(file)) ? EXIT_OK : NO_MEMORY(file);
    }
    return BAD_INPUT("cannot read %s: Is a directory, with no %s or %s; name a file in it",
                     from->path, names[0], names[1]);
}

static exit_status read_shard(array *x, FILE *file, const source *from) {
    if (from->is_shard) return BAD_INPUT("%s is named as a shard, but it is JSON", from->path);
    char *word;
    TRY(index_find(&word, file, from->path, from->selector));
    exit_status status = read_word(x, word, true);
    free(word);
    return status;
}

static exit_status refuse_unknown(const source *from, const char *head) {
    if (strncmp(head, "version https://git-lfs", strlen("version https://git-lfs")) == 0)
        return BAD_INPUT("%s is a Git LFS pointer, not the file itself; run `git lfs pull` in its "
                         "repository",
                         from->path);
    if (from->selector && strchr(from->selector, ':'))
        return raw_refuse(from->path, from->selector);
    return BAD_INPUT("%s is not a .npy file, a .npz or a .safetensors; if it is raw bytes, give "
                     "their type and shape, as in %s:bf16:64x128",
                     from->path, from->path);
}

/* `head` holds the `length` bytes that have been read. */
static exit_status read_named(array *x, FILE *file, const source *from, const char *head,
                              size_t length) {
    file_kind kind = kind_of_head(head, length);
    if (kind == FILE_PICKLE) return refuse_pickle(from->path);
    if (kind != FILE_ZIP && kind != FILE_SAFETENSORS && kind != FILE_JSON)
        return refuse_unknown(from, head);
    TRY(make_seekable(&file, from->path, head, length));
    exit_status status = kind == FILE_JSON  ? read_shard(x, file, from)
                         : kind == FILE_ZIP ? npz_read(x, file, from->path, from->selector)
                                            : safetensors_read(x, file, from->path, from->selector);
    fseeko(file, 0, SEEK_SET); /* standard input may be named again */
    return status;
}

static exit_status read_file(array *x, FILE *file, const source *from) {
    raw_layout layout;
    if (from->selector && raw_parse(&layout, from->selector))
        return raw_read(x, file, from->path, &layout);

    /* No more is read of a .npy file than is its own, for another may follow it in a pipe. */
    char head[HEAD_BYTES + 1] = "";
    size_t length = fread(head, 1, NPY_MAGIC_BYTES, file);
    bool is_npy = memcmp(head, NPY_MAGIC, length) == 0;
    if (!is_npy) length += fread(head + length, 1, HEAD_BYTES - length, file);
    if (ferror(file)) return file_error("read", from->path);
    if (!length) return BAD_INPUT("%s is empty, not a .npy file or any other", from->path);
    if (!is_npy) return read_named(x, file, from, head, length);
    if (!from->selector) return npy_read_after_magic(x, file);
    return BAD_INPUT("%s is a .npy file, which holds one array and no names; leave out ':%s'",
                     from->path, from->selector);
}

static exit_status read_source(array *x, const source *from) {
    FILE *file = copy_of_pipe(from->path);
    if (file) return read_file(x, file, from);
    TRY(input_open(&file, from->path));
    exit_status status = read_file(x, file, from);
    input_close(file);
    return status;
}

static exit_status read_word(array *x, const char *word, bool is_shard) {
    source from = {.is_shard = is_shard};
    exit_status status = split(&from, word);
    if (status == EXIT_OK) status = enter_folder(&from);
    if (status == EXIT_OK) status = read_source(x, &from);
    free(from.path);
    return status;
}

exit_status tensor_read(array *x, const char *word) {
    *x = (array){.name = word};
    return read_word(x, word, false);
}
