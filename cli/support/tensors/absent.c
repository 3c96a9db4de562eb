/* The readers of a build without libzip and json-c. */
#include "readers.h"

static exit_status refuse(const char *path, const char *kind) {
    return UNSUPPORTED("%s is %s, and this softmma was built without libzip and json-c, which "
                       "read those. Install them (libzip-dev and libjson-c-dev on Debian) and "
                       "build it again, or save the tensor with numpy.save",
                       path, kind);
}

exit_status npz_read(array *x, FILE *file, const char *path, const char *name) {
    (void)x, (void)file, (void)name;
    return refuse(path, "a zip archive such as .npz");
}

exit_status safetensors_read(array *x, FILE *file, const char *path, const char *name) {
    (void)x, (void)file, (void)name;
    return refuse(path, "a .safetensors file");
}

exit_status index_find(char **word, FILE *file, const char *path, const char *name) {
    (void)word, (void)file, (void)name;
    return refuse(path, "JSON, such as a model's index");
}
