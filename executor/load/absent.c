/* The loader of a build without the libraries that it needs. SMX_WHY_ABSENT says why. */
#include "debug_info.h"
#include "parts.h"

bool smx_read_any(smx_object *object, smx_bytes bytes, smx_error *error) {
    (void)object, (void)bytes;
    return smx_fail(error, SMX_UNSUPPORTED, "this build of softmma cannot run kernels: %s",
                    SMX_WHY_ABSENT);
}

uint64_t smx_read_archs(smx_bytes bytes) {
    (void)bytes;
    return 0;
}

void smx_lines_destroy(smx_lines *lines) {
    (void)lines;
}

smx_source_line smx_object_source(const smx_object *object, const char *address) {
    (void)object, (void)address;
    return (smx_source_line){0};
}

bool smx_file_source(const char *path, uint64_t address, char *text, size_t room) {
    (void)path, (void)address, (void)text, (void)room;
    return false;
}

const smx_debug_info *smx_object_debug_info(const smx_object *object) {
    (void)object;
    return NULL;
}
