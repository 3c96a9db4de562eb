#include "files.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { REMEMBERED = 8, NAME_BYTES = 256, HEAD_BYTES = 4096 };

/* Only the latest are kept: a command that has both inputs and outputs has fewer than that. */
typedef struct file_list {
    struct {
        char path[NAME_BYTES];
        struct stat about;
    } at[REMEMBERED];
    size_t count;
} file_list;

static file_list inputs, outputs;

static bool same_file(const struct stat *x, const struct stat *y) {
    return x->st_dev == y->st_dev && x->st_ino == y->st_ino;
}

bool are_one_file(const char *path, const char *other) {
    struct stat x, y;
    return stat(path, &x) == 0 && stat(other, &y) == 0 && same_file(&x, &y);
}

bool is_open_as(const struct stat *about, int descriptor) {
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && same_file(about, &opened);
}

bool is_standard_output(const char *path) {
    struct stat about;
    if (strcmp(path, "-") == 0) return true;
    return stat(path, &about) == 0 && is_open_as(&about, STDOUT_FILENO);
}

/* A terminal or a socket has a stream for each direction. */
static bool reads_what_is_written(const struct stat *about) {
    return !S_ISCHR(about->st_mode) && !S_ISSOCK(about->st_mode);
}

static void remember(file_list *list, const char *path, const struct stat *about) {
    if (!reads_what_is_written(about)) return;
    size_t place = list->count++ % REMEMBERED;
    snprintf(list->at[place].path, NAME_BYTES, "%s", path);
    list->at[place].about = *about;
}

static const char *find(const file_list *list, const struct stat *about) {
    for (size_t i = 0; i < list->count && i < REMEMBERED; i++)
        if (same_file(&list->at[i].about, about)) return list->at[i].path;
    return NULL;
}

static exit_status refuse_both(const char *output, const char *input) {
    return BAD_INPUT("the output %s is the same file as the input %s; write to another", output,
                     input);
}

static exit_status claim_input(const char *path, FILE *file) {
    struct stat about;
    if (fstat(fileno(file), &about) != 0) return file_error("read", path);
    const char *output = find(&outputs, &about);
    if (output) return refuse_both(output, path);
    /* If standard output was closed, an input gets its descriptor. */
    if (reads_what_is_written(&about) && fileno(file) != STDOUT_FILENO &&
        is_open_as(&about, STDOUT_FILENO))
        return BAD_INPUT("standard output is the same file as the input %s; write to another",
                         path);
    remember(&inputs, path, &about);
    return EXIT_OK;
}

exit_status claim_output(const char *path, const struct stat *about) {
    const char *input = find(&inputs, about);
    if (input) return refuse_both(path, input);
    remember(&outputs, path, about);
    return EXIT_OK;
}

exit_status input_open(FILE **file, const char *path) {
    *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!*file) return file_error("read", path);
    exit_status status = claim_input(path, *file);
    if (status != EXIT_OK) input_close(*file);
    return status;
}

void input_close(FILE *file) {
    if (file != stdin) fclose(file);
}

/* ---- Kinds ---- */

static bool begins(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* The first line that is not a comment tells a text's kind. */
static file_kind kind_of_text(const char *text) {
    if (begins(text, "\xef\xbb\xbf")) text += 3;
    for (text += strspn(text, " \t\r\n"); *text == '#'; text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\n");
    if (begins(text, "<!doctype html") || begins(text, "<html")) return FILE_HTML;
    if (begins(text, "<svg") || (begins(text, "<?xml") && strstr(text, "<svg"))) return FILE_SVG;
    if (begins(text, "arch ") || begins(text, "instruction ") || begins(text, "origin "))
        return FILE_VECTORS;
    if (begins(text, "arithmetic ")) return FILE_ARITHMETIC;
    return FILE_UNKNOWN;
}

static file_kind kind_of(const char *path) {
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0) return FILE_UNKNOWN;
    char head[HEAD_BYTES + 1] = "";
    ssize_t length = read(descriptor, head, HEAD_BYTES);
    close(descriptor);
    if (begins(head, "\x93NUMPY")) return FILE_NPY;
    if (begins(head, "PK\3\4")) return FILE_ZIP;
    return (ssize_t)strlen(head) < length ? FILE_BINARY : kind_of_text(head);
}

exit_status check_replaceable(const char *path, file_kind kind) {
    static const char *const names[] = {[FILE_NPY] = "a .npy file",
                                        [FILE_HTML] = "an HTML page",
                                        [FILE_SVG] = "an SVG drawing",
                                        [FILE_VECTORS] = "a vector file",
                                        [FILE_ZIP] = "a zip archive",
                                        [FILE_BINARY] = "a binary file",
                                        [FILE_ARITHMETIC] = "an arithmetic file"};
    file_kind old = kind_of(path);
    if (old == FILE_UNKNOWN || old == kind || (old == FILE_BINARY && kind == FILE_NPY))
        return EXIT_OK;
    return BAD_INPUT("%s is %s, and the output, %s, would destroy it; if it is an input, the "
                     "output's own name is missing",
                     path, names[old], names[kind]);
}
