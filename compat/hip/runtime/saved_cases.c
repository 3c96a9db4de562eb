#include "saved_cases.h"

#include "analysis/case.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char heading[] = "# Saved by softmma's debugger.\n";

typedef struct saved_file {
    dev_t device;
    ino_t inode;
    struct saved_file *next;
} saved_file;

static saved_file *saved_files;

static bool is_of_this_run(const struct stat *status) {
    for (const saved_file *file = saved_files; file; file = file->next)
        if (file->device == status->st_dev && file->inode == status->st_ino) return true;
    return false;
}

static void remember(const struct stat *status) {
    saved_file *added = malloc(sizeof *added);
    if (!added) return;
    *added = (saved_file){status->st_dev, status->st_ino, saved_files};
    saved_files = added;
}

static bool failed(smx_error *error) {
    return smx_fail(error, SMX_UNSUPPORTED, "%s", strerror(errno));
}

/* Leaves a file ready for another case. A slip of the keys must not cost anyone their source. */
static bool prepare(FILE *file, smx_error *error) {
    struct stat status;
    if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode))
        return smx_fail(error, SMX_UNSUPPORTED, "that is no plain file");
    char first[sizeof heading] = "";
    if (pread(fileno(file), first, strlen(heading), 0) < 0) return failed(error);
    if (status.st_size && strcmp(first, heading) != 0)
        return smx_fail(error, SMX_UNSUPPORTED, "that file holds something else, so it is kept");
    if (status.st_size && is_of_this_run(&status)) return true;
    if (ftruncate(fileno(file), 0)) return failed(error);
    fputs(heading, file);
    remember(&status);
    return true;
}

static vector_case case_of(const softmma_dots *dots, const softmma_instruction *instruction) {
    vector_case one = {.c = *dots->c, .d = *dots->d, .has_index = dots->index};
    size_t bytes = instruction->k * sizeof *one.a,
           scale_bytes = scales_of(instruction) * sizeof *one.a;
    memcpy(one.a, dots->a, bytes);
    memcpy(one.b, dots->b, bytes);
    if (dots->index) memcpy(one.index, dots->index, bytes / 2);
    memcpy(one.scale_a, dots->scale_a, scale_bytes);
    memcpy(one.scale_b, dots->scale_b, scale_bytes);
    return one;
}

static int lines_in(FILE *file) {
    int count = 0;
    if (fseek(file, 0, SEEK_SET)) return 0;
    for (int c; (c = getc(file)) != EOF;)
        count += c == '\n';
    return count;
}

int smm_save_case(void *context, const char *path, const char *comment, const softmma_op_desc *op,
                  const softmma_dots *dots, smx_error *error) {
    (void)context;
    vector_header header;
    if (vector_header_init(&header, op, ORIGIN_MODEL) != SOFTMMA_OK)
        return smx_fail(error, SMX_UNSUPPORTED, "%s", softmma_last_error());
    FILE *file = fopen(path, "a+e");
    if (!file) return failed(error);

    int line = 0;
    if (prepare(file, error)) {
        vector_case one = case_of(dots, op->instruction);
        vector_write_comment(file, "%s", comment);
        vector_write_header(file, &header);
        vector_write_case(file, &header, &one);
        if (fflush(file) || !(line = lines_in(file))) failed(error);
    }
    fclose(file);
    return line;
}
