#include "run.h"

#include "executor/executor.h"
#include "src/hip/modules.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

extern const smm_module probe_modules[];

struct prober {
    const char *image;
    smx_object *object;
    smx_program *program;
};

/* ---- Finding probes ---- */

const char *probe_image(const softmma_arch *arch) {
    const smm_module *module = probe_modules;
    while (module->arch && strcmp(module->arch, arch->name) != 0)
        module++;
    return module->image;
}

const char *probes_unavailable(const softmma_arch *arch) {
    return probe_image(arch) ? NULL : "only AMD's GPUs have probes";
}

static bool is_named(const probe *p, const char *name) {
    size_t length = strlen(name);
    return strncasecmp(p->name, name, length) == 0 && strchr(".", p->name[length]);
}

const probe *probe_after(const probe *last, const softmma_arch *arch, const char *instruction) {
    smx_target target;
    smx_error error;
    if (!smx_target_of(arch, &target, &error)) return NULL;
    for (const probe *p = last ? last + 1 : all_probes; p->name; p++)
        if (p->families >> target.family & 1 && (!instruction || is_named(p, instruction)))
            return p;
    return NULL;
}

softmma_evidence probe_evidence(const probe *p, const softmma_arch *arch) {
    bool was_measured = strcmp(arch->name, "gfx1100") == 0 || strcmp(arch->name, "gfx1201") == 0;
    if (p->basis == FROM_MANUALS) return SOFTMMA_PUBLISHED;
    if (p->basis == FROM_CAPTURES && was_measured) return SOFTMMA_MEASURED;
    return p->basis == FROM_REPORTS && was_measured ? SOFTMMA_PUBLISHED : SOFTMMA_ASSUMED;
}

/* ---- Running them ---- */

static exit_status executor_failed(const smx_error *error) {
    return UNSUPPORTED("the executor failed: %s", error->message);
}

exit_status prober_open(prober **opened, const softmma_arch *arch) {
    const char *refusal = probes_unavailable(arch);
    if (refusal) return UNSUPPORTED("%s", refusal);
    prober *p = calloc(1, sizeof *p);
    if (!p) return NO_MEMORY("the probes");
    p->image = probe_image(arch);

    smx_target target;
    smx_error error;
    if (smx_target_of(arch, &target, &error) &&
        (p->object = smx_object_load(p->image, SMX_UNKNOWN_SIZE, &target, &error)) &&
        (p->program = smx_program_create(p->object, &error))) {
        *opened = p;
        return EXIT_OK;
    }
    prober_close(p);
    return executor_failed(&error);
}

void prober_close(prober *p) {
    if (p && p->program) smx_program_destroy(p->program);
    if (p && p->object) smx_object_destroy(p->object);
    free(p);
}

static bool find_cases(void *context, uint64_t address, smx_region *region) {
    *region = (smx_region){*(smx_range *)context};
    return address - (uintptr_t)region->range.start < region->range.size;
}

exit_status prober_run(const prober *p, const softmma_context *card, const probe_cases *cases) {
    char name[PROBE_NAME_BYTES];
    probe_kernel_name(name, cases->probe);
    smx_range memory = {(char *)cases->words, (size_t)cases->count * sizeof *cases->words *
                                                  probe_case_words(cases->probe)};
    if (card)
        return checked(
            softmma_context_launch(card, &(softmma_launch){.size = sizeof(softmma_launch),
                                                           .image = p->image,
                                                           .kernel = name,
                                                           .blocks = cases->count / PROBE_BLOCK,
                                                           .threads = PROBE_BLOCK,
                                                           .data = memory.start,
                                                           .bytes = memory.size}));

    smx_launch launch = {.program = p->program,
                         .kernel = smx_object_kernel(p->object, name),
                         .shape = {{cases->count, 1, 1}, {PROBE_BLOCK, 1, 1}},
                         .parameters = {.each = (void *[]){&memory.start}},
                         .host = {&memory, find_cases},
                         .resident_groups = 1};
    smx_error error;
    return smx_run(&launch, &error) ? EXIT_OK : executor_failed(&error);
}
