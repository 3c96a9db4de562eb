#include "pipes.h"

#include "files.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_COPIES = 8 /* more than any command has inputs */ };

static struct copy {
    struct stat pipe;
    FILE *file;
} copies[MOST_COPIES];

static size_t copy_count;

FILE *copy_of_pipe(const char *path) {
    struct stat about;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &about) : stat(path, &about)) != 0)
        return NULL;
    for (const struct copy *c = copies; c < copies + MOST_COPIES; c++)
        if (c->file && same_file(&c->pipe, &about)) return c->file;
    return NULL;
}

/* tmpfile ignores $TMPDIR, and /tmp may be too small for a model. Sets errno on failure. */
static FILE *open_nameless(const char *folder) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/softmma-XXXXXX", folder);
    int descriptor = mkstemp(name);
    if (descriptor < 0) return NULL;
    unlink(name);
    FILE *file = fdopen(descriptor, "w+b");
    if (!file) close(descriptor);
    return file;
}

exit_status make_seekable(FILE **file, const char *path, const char *head, size_t length) {
    if (fseeko(*file, 0, SEEK_SET) == 0) return EXIT_OK;
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder) folder = "/tmp";
    struct copy *copy = &copies[copy_count++ % MOST_COPIES];
    if (fstat(fileno(*file), &copy->pipe) != 0) return file_error("read", path);
    if (!(copy->file = open_nameless(folder))) return file_error("copy a pipe into", folder);

    signal(SIGXFSZ, SIG_IGN); /* a size limit then fails the write, as a full disk does */
    char bytes[1 << 16];
    fwrite(head, 1, length, copy->file);
    while (!ferror(copy->file) && !feof(*file) && !ferror(*file))
        fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, *file), copy->file);
    if (ferror(*file)) return file_error("read", path);
    if (ferror(copy->file) || fseeko(copy->file, 0, SEEK_SET) != 0)
        return file_error("copy a pipe into", folder);
    *file = copy->file;
    return EXIT_OK;
}
