#include "objects.h"

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

glob_t test_objects(const char *pattern) {
    char path[4096];
    glob_t found;
    snprintf(path, sizeof path, "%s/%s", OBJECTS, pattern);
    if (glob(path, GLOB_ERR, NULL, &found) != 0) exit(EXIT_FAILURE);
    return found;
}

smx_object *test_object(const char *path) {
    static char bytes[1 << 20];
    char name[16];
    const softmma_arch *arch;
    smx_target target;
    smx_error error;
    EXPECT(sscanf(strrchr(path, '/'), "%*[^.].%15[^.]", name) == 1, "%s names no target", path);
    OK(softmma_arch_find(name, &arch));
    FILE *file = fopen(path, "rb");
    EXPECT(file, "cannot open %s", path);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    smx_object *object =
        smx_target_of(arch, &target, &error) ? smx_object_load(bytes, size, &target, &error) : NULL;
    EXPECT(object, "%s: %s", path, error.message);
    return object;
}
