/* The code objects that the build makes from device/, and ways to load and damage them. */
#ifndef SOFTMMA_TEST_LOADER_FILES_H
#define SOFTMMA_TEST_LOADER_FILES_H

#include "../../../executor/load/arguments.h"
#include "harness.h"

#include <elf.h>

/* A private copy, which a zero byte follows, and which lasts until the test ends. */
smx_range test_file(const char *name);

/* The last `size` bytes before a page that cannot be read. They last until the test ends. */
smx_range test_fenced(size_t size);

/* It must load. It is destroyed when the test ends. */
const smx_object *test_load(smx_range file, const char *arch);

/* It must be refused with `status`, and a message that holds `words`. */
void test_refused(smx_range file, const char *arch, smx_status status, const char *words);

const smx_kernel *test_kernel(const smx_object *object, const char *name);

Elf64_Ehdr *test_header(smx_range file);
Elf64_Shdr *test_section(smx_range file, const char *name);

/* Overwrites each `text` in the file with as many bytes of `with`. There must be one. */
void test_replace(smx_range file, const char *text, const char *with);

/* A little-endian number. */
uint64_t test_number(const void *bytes, size_t size);

#endif
