#include "arithmetic_file.h"

#include "files.h"

#include <errno.h>

static exit_status read_open_file(session *s, arithmetic_set *set, FILE *file, const char *path) {
    char *bytes = session_allocate(s, ARITHMETIC_FILE_BYTES + 1, 1);
    if (!bytes) return NO_MEMORY(path);
    size_t length = fread(bytes, 1, ARITHMETIC_FILE_BYTES + 1, file);
    if (ferror(file) && errno == EISDIR)
        return BAD_INPUT("%s:1: this is a folder, not an arithmetic file", path);
    if (ferror(file)) return file_error("read", path);
    TRY(checked_in(s, arithmetic_set_parse(s, set, path, bytes, length)));
    set->is_file = true;
    return EXIT_OK;
}

exit_status arithmetic_file_read(session *s, arithmetic_set *set, const char *path) {
    FILE *file;
    TRY(input_open(&file, path));
    exit_status status = read_open_file(s, set, file, path);
    input_close(file);
    return status;
}
