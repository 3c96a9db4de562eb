/* Finding the vector files under a folder. */
#include "files.h"
#include "vectors.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static exit_status walk_folder(const char *folder, vector_file_visitor *visit, void *user);

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool is_probe_file(const char *path) {
    return has_extension(path, PROBE_EXTENSION);
}

/* A link to a folder is not followed, since it could lead in a circle. */
static exit_status walk_entry(const char *folder, const char *name, vector_file_visitor *visit,
                              void *user) {
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
             name);
    struct stat about;
    if (lstat(path, &about) != 0) return file_error("read", path);
    if (S_ISDIR(about.st_mode)) return walk_folder(path, visit, user);
    if (is_standard_output(path)) return EXIT_OK; /* the report, which is being written */
    if (has_extension(name, ".txt") || is_probe_file(name)) return visit(user, path);
    if (!has_extension(name, ".npy") && !has_extension(name, ".md"))
        report("warning: leaving out %s, which is not a .txt file", path);
    return EXIT_OK;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static exit_status walk_folder(const char *folder, vector_file_visitor *visit, void *user) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0) return file_error("read", folder);
    exit_status status = EXIT_OK;
    for (int i = 0; i < count; i++) {
        if (status == EXIT_OK) status = walk_entry(folder, entries[i]->d_name, visit, user);
        free(entries[i]);
    }
    free(entries);
    return status;
}

exit_status vectors_walk(const char *path, vector_file_visitor *visit, void *user) {
    struct stat about;
    bool is_folder = stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    return is_folder ? walk_folder(path, visit, user) : visit(user, path);
}
