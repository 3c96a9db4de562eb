/* A .npz is a zip archive of .npy files, each named after its array. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for fopencookie */
#include "names.h"
#include "npy.h"
#include "readers.h"

#include <errno.h>
#include <string.h>
#include <zip.h>

enum { MAX_NAME = 65535 };

/* Cuts the suffix from a name that has it. */
static bool cut_suffix(char *name, const char *suffix) {
    size_t length = strlen(name), cut = strlen(suffix);
    if (length < cut || strcmp(name + length - cut, suffix) != 0) return false;
    name[length - cut] = '\0';
    return true;
}

/* As in NumPy, a name may have its suffix, and of members with one name the last counts. */
static exit_status find_member(int64_t *index, zip_t *zip, const char *path, const char *name) {
    name_search search = {path, name};
    for (int64_t i = 0; i < zip_get_num_entries(zip, 0); i++) {
        const char *whole = zip_get_name(zip, i, 0);
        if (!whole) return BAD_INPUT("cannot read %s: %s", path, zip_strerror(zip));
        char member[MAX_NAME + 1];
        snprintf(member, sizeof member, "%s", whole);
        if (cut_suffix(member, "/data.pkl")) return refuse_pickle(path);
        if (!cut_suffix(member, ".npy")) continue;
        if (name_search_offer(&search, name && strcmp(whole, name) == 0 ? whole : member))
            *index = i;
    }
    if (!search.count) return BAD_INPUT("%s is a zip archive with no .npy file in it", path);
    return name_search_end(&search);
}

static ssize_t read_some(void *member, char *bytes, size_t room) {
    ssize_t count = zip_fread(member, bytes, room);
    if (count < 0)
        errno = zip_error_code_zip(zip_file_get_error(member)) == ZIP_ER_MEMORY ? ENOMEM : EILSEQ;
    return count;
}

/* The checksum is tested only by reading past the end. */
static exit_status read_to_end(array *x, FILE *stream) {
    TRY(npy_read(x, stream));
    if (getc(stream) != EOF) return BAD_INPUT("%s is damaged: it has more than its shape", x->name);
    return ferror(stream) ? file_error("read", x->name) : EXIT_OK;
}

static exit_status read_member(array *x, zip_t *zip, int64_t index) {
    zip_file_t *member = zip_fopen_index(zip, index, 0);
    if (!member) return BAD_INPUT("cannot read %s: %s", x->name, zip_strerror(zip));
    FILE *stream = fopencookie(member, "r", (cookie_io_functions_t){.read = read_some});
    exit_status status = stream ? read_to_end(x, stream) : NO_MEMORY(x->name);
    if (stream) fclose(stream);
    zip_fclose(member);
    return status;
}

exit_status npz_read(array *x, FILE *file, const char *path, const char *name) {
    char open_file[32]; /* libzip opens it for itself, and the copy of a pipe has no other name */
    snprintf(open_file, sizeof open_file, "/dev/fd/%d", fileno(file));
    int error;
    zip_t *zip = zip_open(open_file, ZIP_RDONLY, &error);
    if (!zip && error == ZIP_ER_MEMORY) return NO_MEMORY(path);
    if (!zip && error == ZIP_ER_OPEN) return file_error("read", path);
    if (!zip)
        return BAD_INPUT("%s is truncated or damaged: it begins as a .npz or another zip archive, "
                         "but its list of members cannot be read",
                         path);
    int64_t index = 0;
    exit_status status = find_member(&index, zip, path, name);
    if (status == EXIT_OK) status = read_member(x, zip, index);
    zip_discard(zip);
    return status;
}
