/* Linked into a HIP runtime, this studies each kernel at its first launch. It replaces each barrier
 * and each wait that the launch reaches with s_nop, one at a time, and sees whether the checks say
 * so. A removal *matters* if it changes the launch's memory on late.h's card, in some order of the
 * waves. A line for each kernel goes to standard error. */
#include "executor/run/program.h"
#include "late.h"

#include <omp.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names */
bool __real_smx_run(const smx_launch *launch, smx_error *error);
bool __wrap_smx_run(const smx_launch *launch, smx_error *error);
/* NOLINTEND(bugprone-reserved-identifier) */

enum { MOST_REGIONS = 256, MOST_SITES = 4096, ORDERS = 4 };
static const uint32_t nop = 0xbf800000;

typedef struct site {
    uint32_t *words[2]; /* gfx12's barrier is two instructions */
    bool is_barrier;
} site;

static struct {
    const smx_launch *launch;
    int region_count, site_count, reports;
    struct {
        smx_range range;
        char *before, *expected;
    } regions[MOST_REGIONS];
    site sites[MOST_SITES];
    site *open_barrier;
    uint64_t steps, most_steps;
} study;

/* ---- Memory ---- */

static char *copy_of(smx_range range) {
    char *copy = malloc(range.size);
    if (!copy) abort();
    return memcpy(copy, range.start, range.size);
}

static bool find(void *context, uint64_t address, smx_region *region) {
    if (!study.launch->host.find(context, address, region)) return false;
    region->written = NULL, region->deferrals = NULL;
    for (int i = 0; i < study.region_count; i++)
        if (study.regions[i].range.start == region->range.start) return true;
    if (study.region_count == MOST_REGIONS) abort();
    study.regions[study.region_count].range = region->range;
    study.regions[study.region_count].before = copy_of(region->range);
    study.regions[study.region_count++].expected = copy_of(region->range);
    return true;
}

/* Returns whether it was as expected. */
static bool restore_memory(bool sets_expectation) {
    bool is_same = true;
    for (int i = 0; i < study.region_count; i++) {
        smx_range range = study.regions[i].range;
        if (sets_expectation) memcpy(study.regions[i].expected, range.start, range.size);
        is_same &= memcmp(study.regions[i].expected, range.start, range.size) == 0;
        memcpy(range.start, study.regions[i].before, range.size);
    }
    return is_same;
}

/* ---- Runs ---- */

static void count_report(void *context, const char *message) {
    (void)context, (void)message;
    study.reports++;
}

static void list_site(void *context, const smx_wave *wave) {
    (void)context;
    const char *name = wave->step->instruction.name;
    uint32_t *word = (uint32_t *)wave->step->address;
    study.most_steps += 4;
    if (!name || (strncmp(name, "s_barrier", 9) != 0 && !strstr(name, "cnt")) || name[0] != 's' ||
        strstr(name, "depctr") || strstr(name, "s_bcnt"))
        return;
    for (int i = 0; i < study.site_count; i++)
        if (study.sites[i].words[0] == word || study.sites[i].words[1] == word) return;
    if (strcmp(name, "s_barrier_wait") == 0 && study.open_barrier) {
        study.open_barrier->words[1] = word;
    } else if (study.site_count < MOST_SITES) {
        site *added = &study.sites[study.site_count++];
        *added = (site){{word, word}, strstr(name, "barrier")};
        if (added->is_barrier) study.open_barrier = added;
    }
}

static void stop_when_known(void *context, const smx_wave *wave) {
    (void)context;
    if (study.reports || ++study.steps > study.most_steps)
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_TRAPPED, "it has been stopped");
}

static bool run(const smx_observer *observer, bool has_checks, uint64_t seed) {
    smx_error error;
    smx_launch launch = *study.launch;
    launch.program = smx_program_create(smx_program_object(launch.program), &error);
    launch.host.find = find, launch.host.review = NULL;
    launch.host.report = has_checks ? count_report : NULL;
    launch.observer = observer, launch.seed = seed;
    study.reports = 0, study.steps = 0;
    bool has_ended = launch.program && __real_smx_run(&launch, &error);
    smx_program_destroy(launch.program);
    return has_ended;
}

static bool is_reported(void) {
    bool has_ended = run(&(smx_observer){.step = stop_when_known}, true, 0);
    restore_memory(false);
    return !has_ended || study.reports;
}

static bool goes_wrong(void) {
    for (int seed = 0; seed < ORDERS; seed++) {
        smx_observer card = late_card();
        bool has_ended = run(&(smx_observer){.step = stop_when_known, .next = &card}, false, seed);
        if (!restore_memory(false) || !has_ended) return true;
    }
    return false;
}

/* ---- The study ---- */

typedef struct tally {
    int removed, matter, reported, missed;
} tally;

static void print_site(const site *s, const char *verdict) {
    enum { SHOWN = 6 };
    const smx_kernel *kernel = study.launch->kernel;
    smx_family family = smx_object_target(smx_program_object(study.launch->program))->family;
    const uint32_t *word = s->words[0];
    fprintf(stderr, "removals: %s at %+td bytes from the entry", verdict,
            (char *)word - kernel->entry);
    smx_instruction decoded[2];
    for (int i = 0, count;
         i < SHOWN && (count = smx_decode(family, kernel->lanes, word, 4, decoded)); i++) {
        fprintf(stderr, "; %s", smx_print(family, decoded, count).text);
        word += decoded->bytes / 4;
    }
    fputc('\n', stderr);
}

static void try_removing(const site *s, tally *t) {
    uint32_t kept[] = {*s->words[0], *s->words[1]};
    *s->words[0] = *s->words[1] = nop;
    bool reported = is_reported(), matters = goes_wrong();
    *s->words[0] = kept[0], *s->words[1] = kept[1];
    t->removed++, t->matter += matters, t->reported += reported, t->missed += matters && !reported;
    if (!reported && (matters || getenv("UNREPORTED")))
        print_site(s, matters ? "missed" : "unreported");
}

static void study_kernel(const smx_launch *launch) {
    memset(&study, 0, sizeof study);
    study.launch = launch;
    bool has_ended = run(&(smx_observer){.step = list_site}, false, 0);
    restore_memory(true);
    if (!has_ended || is_reported() || goes_wrong()) {
        fprintf(stderr, "removals: not studied, since it is %s as it stands: %s\n",
                is_reported() ? "reported" : "unstable", smx_title_of(launch->kernel).text);
    } else {
        tally of[2] = {0};
        for (int i = 0; i < study.site_count; i++)
            try_removing(&study.sites[i], &of[study.sites[i].is_barrier]);
        for (int i = 0; i < 2; i++)
            fprintf(stderr, "removals: %d %s, %d matter, %d reported, %d missed: %.80s\n",
                    of[i].removed, i ? "barriers" : "waits", of[i].matter, of[i].reported,
                    of[i].missed, smx_title_of(launch->kernel).text);
    }
    for (int i = 0; i < study.region_count; i++)
        free(study.regions[i].before), free(study.regions[i].expected);
}

static int compare(const void *a, const void *b) {
    return strcmp(a, b);
}

/* The runtime makes one launch at a time. KERNELS may hold part of the name of those to study. */
bool __wrap_smx_run(const smx_launch *launch, smx_error *error) {
    static void *studied;
    const char *name = launch->kernel->name, *wanted = getenv("KERNELS");
    if (!tfind(name, &studied, compare) && (!wanted || strstr(name, wanted))) {
        int threads = omp_get_max_threads();
        tsearch(strdup(name), &studied, compare);
        omp_set_num_threads(1);
        study_kernel(launch);
        omp_set_num_threads(threads);
    }
    return __real_smx_run(launch, error);
}
