#include "findings.h"

#include <errno.h>
#include <inttypes.h>
#include <softmma/context.h>
#include <string.h>
#include <sys/stat.h>

const char *device_describe(char text[DEVICE_TEXT_BYTES], const softmma_device *device) {
    snprintf(text, DEVICE_TEXT_BYTES, "%s%s (%s, %s)",
             device->simulated ? "a simulation on the CPU of " : "", device->name,
             device->arch->name, device->driver);
    return text;
}

/* The same device would give the same results again, but another's cannot be had back. */
static exit_status check_source(const char *path, const char *source) {
    static const char opening[] = "# Results of ";
    char line[sizeof opening + DEVICE_TEXT_BYTES + 2] = "", own[sizeof line];
    struct stat about;
    FILE *old = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "r") : NULL;
    if (!old) return EXIT_OK;
    bool has_source = fgets(line, sizeof line, old) && strncmp(line, opening, strlen(opening)) == 0;
    fclose(old);
    snprintf(own, sizeof own, "%s%s.\n", opening, source);
    if (!has_source || strcmp(line, own) == 0) return EXIT_OK;
    return BAD_INPUT(
        "%s holds the results of another device or driver; name another folder with -o", path);
}

exit_status findings_open_as(findings *file, const char *folder, const softmma_context *source,
                             const softmma_arch *arch, const char *name, const char *extension,
                             int64_t seed) {
    const softmma_device *device = softmma_context_device(source);
    file->origin = device && !device->simulated ? ORIGIN_SILICON : ORIGIN_MODEL;
    if (snprintf(file->path, sizeof file->path, "%s/%s-%s-seed%" PRId64 "%s", folder, arch->name,
                 name, seed, extension) >= (int)sizeof file->path)
        return BAD_INPUT("the folder's name is too long");
    if (mkdir(folder, 0777) != 0 && errno != EEXIST) return file_error("make", folder);
    char text[DEVICE_TEXT_BYTES];
    const char *origin = device ? device_describe(text, device) : "the CPU";
    if (file->keeps_others) TRY(check_source(file->path, origin));
    TRY(output_open(&file->out, file->path, FILE_VECTORS));
    vector_write_comment(file->out.file,
                         "Results of %s.\nWritten by softmma %s, with seed %" PRId64 ".", origin,
                         softmma_version(), seed);
    return EXIT_OK;
}

exit_status findings_open(findings *file, const char *folder, const softmma_context *source,
                          const softmma_instruction *instruction, int64_t seed) {
    return findings_open_as(file, folder, source, instruction->arch, instruction->name, ".txt",
                            seed);
}

exit_status findings_begin(findings *file, const softmma_op_desc *op) {
    TRY(checked(vector_header_init(&file->header, op, file->origin)));
    vector_write_header(file->out.file, &file->header);
    return EXIT_OK;
}
