#include "files.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { REMEMBERED = 16, NAME_BYTES = 256, HEAD_BYTES = 4096 };

/* Only the latest are kept: a command that has both inputs and outputs has fewer than that. */
typedef struct file_list {
    struct {
        char path[NAME_BYTES];
        struct stat about;
    } at[REMEMBERED];
    size_t count;
} file_list;

static file_list inputs, outputs;

int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

bool same_file(const struct stat *x, const struct stat *y) {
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
    if (begins(text, BYTE_ORDER_MARK)) text += 3;
    for (text += strspn(text, " \t\r\n"); *text == '#'; text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\n");
    if (begins(text, "<!doctype html") || begins(text, "<html")) return FILE_HTML;
    if (begins(text, "<svg") || (begins(text, "<?xml") && strstr(text, "<svg"))) return FILE_SVG;
    if (begins(text, "arch ") || begins(text, "instruction ") || begins(text, "origin "))
        return FILE_VECTORS;
    if (begins(text, "arithmetic ")) return FILE_ARITHMETIC;
    return begins(text, "{") ? FILE_JSON : FILE_UNKNOWN;
}

/* A protocol, and what begins torch.save's magic number, a frame, a dict, a list or an object. */
static bool begins_pickle(const char *head) {
    return head[0] == '\x80' && head[1] >= 2 && head[1] <= 5 && strspn(head + 2, "\x8a\x95}]c");
}

/* torch.save writes a zip archive that begins with a pickle, and used to write a bare one. */
static file_kind kind_of_zip(const char *head, size_t length) {
    enum { NAME_LENGTH = 26, NAME = 30 };
    static const char suffix[] = "/data.pkl";
    size_t end = length > NAME ? NAME + (uint8_t)head[NAME_LENGTH] : 0;
    return end && end <= length && begins(head + end - strlen(suffix), suffix) ? FILE_PICKLE
                                                                               : FILE_ZIP;
}

file_kind kind_of_head(const char *head, size_t length) {
    if (begins(head, "\x93NUMPY")) return FILE_NPY;
    /* The high half of a header's length, and its brace. The low half could pass for any magic. */
    if (length > 8 && memcmp(head + 4, "\0\0\0\0{", 5) == 0) return FILE_SAFETENSORS;
    if (begins(head, "PK\3\4") || begins(head, "PK\5\6")) return kind_of_zip(head, length);
    if (begins_pickle(head)) return FILE_PICKLE;
    return strlen(head) < length ? FILE_BINARY : kind_of_text(head);
}

file_kind kind_of_open_file(int descriptor) {
    char head[HEAD_BYTES + 1] = "";
    ssize_t length = pread(descriptor, head, HEAD_BYTES, 0);
    return length < 0 ? FILE_UNKNOWN : kind_of_head(head, length);
}

static file_kind kind_of(const char *path) {
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0) return FILE_UNKNOWN;
    file_kind kind = kind_of_open_file(descriptor);
    close(descriptor);
    return kind;
}

const char *kind_name(file_kind kind) {
    static const char *const names[] = {[FILE_NPY] = "a .npy file",
                                        [FILE_HTML] = "an HTML page",
                                        [FILE_SVG] = "an SVG drawing",
                                        [FILE_VECTORS] = "a vector file",
                                        [FILE_JSON] = "JSON",
                                        [FILE_ZIP] = "a zip archive",
                                        [FILE_SAFETENSORS] = "a .safetensors file",
                                        [FILE_PICKLE] = "a pickle",
                                        [FILE_BINARY] = "a binary file",
                                        [FILE_ARITHMETIC] = "an arithmetic file"};
    return names[kind];
}

bool names_tensor_file(const char *word) {
    static const char *const suffixes[] = {".npz", ".safetensors", ".pt", ".pth", ".ckpt"};
    for (const char *dot = strchr(word, '.'); dot; dot = strchr(dot + 1, '.'))
        for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
            size_t length = strlen(suffixes[i]);
            if (strcspn(dot, ":") == length && strncasecmp(dot, suffixes[i], length) == 0)
                return true;
        }
    return false;
}

exit_status check_output_name(const char *path, file_kind kind) {
    if (names_tensor_file(path))
        return BAD_INPUT("the output is %s, so it cannot be called %s", kind_name(kind), path);
    const char *suffix = strrchr(path, '.');
    if (kind == FILE_NPY && suffix && (strcmp(suffix, ".bin") == 0 || strcmp(suffix, ".raw") == 0))
        report("warning: %s will be a .npy file, with a header before its elements", path);
    return EXIT_OK;
}

exit_status check_replaceable(const char *path, file_kind kind) {
    file_kind old = kind_of(path);
    if (old == FILE_UNKNOWN || old == kind || (old == FILE_BINARY && kind == FILE_NPY))
        return EXIT_OK;
    return BAD_INPUT("%s is %s, and the output, %s, would destroy it; if it is an input, the "
                     "output's own name is missing",
                     path, kind_name(old), kind_name(kind));
}
