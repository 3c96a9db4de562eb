#include "shell.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMMAND_BYTES = 2048, HEADER_BYTES = 256 };

static char scratch[64];

/* The tests are of a command line, so a shell is the point. */
static int run(const char *script) {
    int status = system(script); // NOLINT(bugprone-command-processor)
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void enter_scratch(void) {
    snprintf(scratch, sizeof scratch, "/tmp/softmma-test-XXXXXX");
    EXPECT(mkdtemp(scratch) && chdir(scratch) == 0, "cannot make %s", scratch);
    EXPECT(run("mkdir work") == 0 && chdir("work") == 0, "cannot work in %s", scratch);
}

static void remove_scratch(void) {
    char command[COMMAND_BYTES];
    snprintf(command, sizeof command, "rm -r %s", scratch);
    EXPECT(chdir("/") == 0 && run(command) == 0, "cannot remove %s", scratch);
}

void use_scratch_folder(TCase *tests) {
    tcase_add_checked_fixture(tests, enter_scratch, remove_scratch);
}

outcome shell(const char *format, ...) {
    char *command = test_alloc(COMMAND_BYTES), script[2 * COMMAND_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, COMMAND_BYTES, format, arguments);
    va_end(arguments);
    snprintf(script, sizeof script, "{ %s\n} </dev/null >../out 2>../err", command);
    int status = run(script);
    return (outcome){command, status, read_file("../out", NULL), read_file("../err", NULL)};
}

outcome expect_exit(outcome ran, int status, const char *words) {
    EXPECT(ran.status == status && strstr(ran.err, words),
           "`%s` should give status %d and say '%s', but gave %d and said: %.1000s", ran.command,
           status, words, ran.status, ran.err);
    return ran;
}

outcome expect_output(outcome ran, int status, const char *text) {
    expect_exit(ran, status, "");
    EXPECT(strcmp(ran.out, text) == 0, "`%s` should print\n%s\nbut printed\n%.1000s", ran.command,
           text, ran.out);
    return ran;
}

outcome expect_words(outcome ran, const char *words) {
    EXPECT(strstr(ran.out, words), "`%s` should print '%s', but printed\n%.1000s", ran.command,
           words, ran.out);
    return ran;
}

FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (file) return file;
    ck_abort_msg("cannot open %s", path);
    abort();
}

void write_bytes(const char *path, const void *bytes, size_t count) {
    FILE *file = open_file(path, "wb");
    fwrite(bytes, 1, count, file);
    fclose(file);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

char *read_file(const char *path, size_t *size) {
    FILE *file = open_file(path, "rb");
    fseek(file, 0, SEEK_END);
    size_t count = ftell(file);
    fseek(file, 0, SEEK_SET);
    char *bytes = test_alloc(count + 1);
    EXPECT(fread(bytes, 1, count, file) == count, "cannot read %s", path);
    fclose(file);
    if (size) *size = count;
    return bytes;
}

void write_npy_header(const char *path, int version, const char *dictionary, const void *data,
                      size_t bytes) {
    FILE *file = open_file(path, "wb");
    uint8_t length[4] = {strlen(dictionary) + 1};
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    fwrite(length, 1, version == 1 ? 2 : 4, file);
    fprintf(file, "%s\n", dictionary);
    fwrite(data, 1, bytes, file);
    fclose(file);
}

static const char *dictionary_of(const char *descr, const char *shape) {
    char *text = test_alloc(HEADER_BYTES);
    snprintf(text, HEADER_BYTES, "{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr,
             shape);
    return text;
}

void write_npy(const char *path, const char *descr, const char *shape, const void *data,
               size_t bytes) {
    write_npy_header(path, 1, dictionary_of(descr, shape), data, bytes);
}

void expect_npy(const char *path, const char *descr, const char *shape, const void *data,
                size_t bytes) {
    size_t size;
    const char *file = read_file(path, &size), *dictionary = dictionary_of(descr, shape);
    EXPECT(size >= 10 && memcmp(file, "\x93NUMPY\1\0", 8) == 0, "%s is not a .npy file", path);
    size_t start = 10 + (uint8_t)file[8];
    EXPECT(strncmp(file + 10, dictionary, strlen(dictionary)) == 0, "%s has the header %.100s",
           path, file + 10);
    EXPECT(start % 64 == 0 && size == start + bytes, "%s has %zu bytes", path, size);
    for (size_t i = 0; i < bytes; i++)
        EXPECT(file[start + i] == ((const char *)data)[i],
               "byte %zu of %s's data is %02x, not %02x", i, path, (uint8_t)file[start + i],
               ((const uint8_t *)data)[i]);
}
