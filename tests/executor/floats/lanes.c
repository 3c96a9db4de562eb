#include "lanes.h"

#include "executor/executor.h"

#include <stdio.h>
#include <stdlib.h>

static const softmma_arch *arch_named(const char *name) {
    const softmma_arch *arch;
    OK(softmma_arch_find(name, &arch));
    return arch;
}

static void close_prober(void *p) {
    prober_close(p);
}

lanes lanes_new(const char *arch, const char *name, int count, uint32_t mode) {
    prober *opened;
    ck_assert_int_eq(prober_open(&opened, arch_named(arch)), EXIT_OK);
    lanes l = {test_defer(close_prober, opened),
               {probe_after(NULL, arch_named(arch), name),
                (count + PROBE_BLOCK - 1) / PROBE_BLOCK * PROBE_BLOCK}};
    EXPECT(l.cases.probe, "%s has no probe %s", arch, name);
    l.cases.words = test_alloc(sizeof(uint32_t) * l.cases.count * probe_case_words(l.cases.probe));
    for (int i = 0; i < l.cases.count; i++) {
        *probe_case(&l.cases, i) = mode;
        *lanes_out(&l, i) = NOISE;
    }
    return l;
}

void lanes_run(const lanes *l) {
    ck_assert_int_eq(prober_run(l->prober, NULL, &l->cases), EXIT_OK);
}

uint64_t element_get(const uint32_t *words, int bits, int i) {
    uint64_t value = 0;
    for (int bit = 0, at = i * bits; bit < bits; bit++, at++)
        value |= field(words[at / 32], at % 32, 1) << bit;
    return value;
}

void element_set(uint32_t *words, int bits, int i, uint64_t value) {
    for (int bit = 0, at = i * bits; bit < bits; bit++, at++)
        words[at / 32] = (words[at / 32] & ~(1U << at % 32)) | field(value, bit, 1) << at % 32;
}

void expect_known(const char *arch, const known *cases, int count) {
    for (const known *k = cases; k < cases + count; k++) {
        lanes l = lanes_new(arch, k->name, 1, k->mode);
        const probe *p = l.cases.probe;
        for (int i = 0; i < PROBE_SOURCES && p->sources[i].count; i++)
            lanes_in(&l, 0)[i] = k->sources[i];
        lanes_run(&l);
        uint32_t got = field(*lanes_out(&l, 0), 0, p->result.count * probe_operand_bits(p->result));
        EXPECT(got == k->result, "%s of %08x %08x %08x on %s in mode %x is %08x, not %08x", k->name,
               k->sources[0], k->sources[1], k->sources[2], arch, k->mode, got, k->result);
    }
}

static bool find_data(void *context, uint64_t address, smx_region *region) {
    *region = (smx_region){*(smx_range *)context};
    return address - (uintptr_t)region->range.start < region->range.size;
}

void run_image(const void *image, const char *arch, const char *host, const char *kernel,
               void *data, int count, int words) {
    smx_target target;
    smx_error error;
    ck_assert(smx_target_of(arch_named(arch), &target, &error));
    smx_object *object = smx_object_load(image, SMX_UNKNOWN_SIZE, &target, &error);
    EXPECT(object, "%s", error.message);
    smx_range memory = {data, sizeof(uint32_t) * count * words};
    smx_launch launch = {.program = smx_program_create(object, &error),
                         .kernel = smx_object_kernel(object, kernel),
                         .shape = {{count, 1, 1}, {64, 1, 1}},
                         .parameters = {.each = (void *[]){&data}},
                         .host = {&memory, find_data},
                         .resident_groups = 1};
    ck_assert(launch.program && launch.kernel);
    if (host) smx_program_use_kernel(launch.program, host);
    EXPECT(smx_run(&launch, &error), "%s", error.message);
    smx_program_destroy(launch.program);
    smx_object_destroy(object);
}

void run_compiled(const char *arch, const char *kernel, void *data, int count, int words) {
    enum { MOST_BYTES = 1 << 20 };
    char path[4096], *image = test_alloc(MOST_BYTES);
    (void)snprintf(path, sizeof path, "%s/%s.co", getenv("KERNELS"), arch);
    FILE *file = fopen(path, "rb");
    EXPECT(file, "cannot read %s", path);
    size_t size = fread(image, 1, MOST_BYTES, file);
    (void)fclose(file);
    ck_assert(size > 0 && size < MOST_BYTES);
    run_image(image, arch, NULL, kernel, data, count, words);
}
