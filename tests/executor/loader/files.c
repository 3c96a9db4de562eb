#include "files.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

smx_range test_file(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", OBJECTS, name);
    struct stat status;
    FILE *stream = fopen(path, "rb");
    EXPECT(stream && fstat(fileno(stream), &status) == 0, "cannot open %s", path);
    smx_range file = {test_alloc(status.st_size + 1), status.st_size};
    ck_assert_uint_eq(fread(file.start, 1, file.size, stream), file.size);
    fclose(stream);
    return file;
}

static void unmap(void *mapping) {
    munmap(((smx_range *)mapping)->start, ((smx_range *)mapping)->size);
}

smx_range test_fenced(size_t size) {
    enum { PAGE = 65536 }; /* the largest in use */
    size_t readable = (size / PAGE + 1) * PAGE;
    char *start = mmap(NULL, readable + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(start != MAP_FAILED && mprotect(start, readable, PROT_READ | PROT_WRITE) == 0);
    smx_range *mapping = test_alloc(sizeof *mapping);
    *mapping = (smx_range){start, readable + PAGE};
    test_defer(unmap, mapping);
    return (smx_range){start + readable - size, size};
}

static smx_object *load(smx_range file, const char *name, smx_error *error) {
    const softmma_arch *arch;
    smx_target target;
    OK(softmma_arch_find(name, &arch));
    return smx_target_of(arch, &target, error)
               ? smx_object_load(file.start, file.size, &target, error)
               : NULL;
}

static void destroy(void *object) {
    smx_object_destroy(object);
}

const smx_object *test_load(smx_range file, const char *arch) {
    smx_error error;
    smx_object *object = load(file, arch, &error);
    EXPECT(object, "%s", error.message);
    return test_defer(destroy, object);
}

void test_refused(smx_range file, const char *arch, smx_status status, const char *words) {
    smx_error error;
    EXPECT(!load(file, arch, &error), "it loaded, and was not refused with '%s'", words);
    EXPECT(error.status == status && strstr(error.message, words),
           "status %d and '%s', not %d and '%s'", error.status, error.message, status, words);
}

const smx_kernel *test_kernel(const smx_object *object, const char *name) {
    const smx_kernel *kernel = smx_object_kernel(object, name);
    EXPECT(kernel, "there is no kernel %s", name);
    return kernel;
}

Elf64_Ehdr *test_header(smx_range file) {
    return (Elf64_Ehdr *)file.start;
}

Elf64_Shdr *test_section(smx_range file, const char *name) {
    const Elf64_Ehdr *header = test_header(file);
    Elf64_Shdr *sections = (Elf64_Shdr *)(file.start + header->e_shoff);
    const char *names = file.start + sections[header->e_shstrndx].sh_offset;
    int i = 0;
    while (strcmp(names + sections[i].sh_name, name) != 0)
        EXPECT(++i < header->e_shnum, "there is no section %s", name);
    return &sections[i];
}

void test_replace(smx_range file, const char *text, const char *with) {
    size_t length = strlen(text), count = 0;
    for (size_t i = 0; i + length <= file.size; i++) {
        if (memcmp(file.start + i, text, length) != 0) continue;
        memcpy(file.start + i, with, length);
        count++;
    }
    EXPECT(count, "the file does not hold '%s'", text);
}

uint64_t test_number(const void *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}
