#include "summaries.h"

#include "executor/inspect/summary.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct entry {
    hipFunction_t function;
    smx_summary summary;
} entry;

static smm_list entries; /* in the order of their first launches */

/* ---- The text ---- */

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void print_resources(const smx_kernel *kernel, const smx_summary *summary) {
    fprintf(stderr, "  %" PRIu64 " launch%s, %" PRIu64 " block%s in all, waves of %d lanes\n",
            summary->launches, summary->launches == 1 ? "" : "es", summary->blocks,
            plural(summary->blocks), kernel->lanes);
    if (summary->failures) fputs("  the last launch failed, and counts up to its fault\n", stderr);
    fprintf(stderr, "  registers: %u VGPRs, %u AGPRs, %u SGPRs\n", kernel->vgprs, kernel->agprs,
            kernel->sgprs);
    fprintf(stderr, "  LDS: %u bytes a block", kernel->descriptor.lds_bytes);
    if (summary->most_dynamic_lds)
        fprintf(stderr, ", and up to %u dynamic", summary->most_dynamic_lds);
    fprintf(stderr, "\n  scratch: %u bytes a thread%s\n", kernel->descriptor.scratch_bytes,
            kernel->has_dynamic_stack ? ", and a dynamic stack" : "");
}

static void print_instructions(const smx_summary *summary) {
    uint64_t total = 0;
    for (int class = 0; class < SMX_CLASS_COUNT; class++)
        total += summary->executed[class];
    fprintf(stderr, "  instructions that waves executed: %" PRIu64 "\n", total);
    for (int class = 0; class < SMX_CLASS_COUNT; class++)
        if (summary->executed[class])
            fprintf(stderr, "%14" PRIu64 "  %s\n", summary->executed[class], smx_class_name(class));

    if (summary->matrix_count) fputs("  matrix instructions, and their evidence:\n", stderr);
    for (size_t i = 0; i < summary->matrix_count; i++) {
        const smx_matrix_count *count = &summary->matrices[i];
        fprintf(stderr, "%14" PRIu64 "  %s: %s\n", count->executed, count->instruction->name,
                softmma_evidence_name(count->evidence));
    }
}

static void print_conflicts(const smx_summary *summary) {
    uint64_t total = 0;
    for (size_t i = 0; i < summary->bank_count; i++)
        total += summary->banks[i].conflicts.count;
    fprintf(stderr, "  LDS bank conflicts: %" PRIu64 "\n%14s  %12s  %4s\n", total, "conflicts",
            "accesses", "ways");
    for (size_t i = 0; i < summary->bank_count; i++) {
        const smx_bank_count *count = &summary->banks[i];
        fprintf(stderr, "%14" PRIu64 "  %12" PRIu64 "  %4d  %s", count->conflicts.count,
                count->accesses, count->conflicts.ways, count->step->instruction.name);
        if (count->place.file) fprintf(stderr, " at %s:%d", count->place.file, count->place.line);
        fputc('\n', stderr);
    }
}

static bool is_first_of_its_name(const smx_summary *summary, const smx_bank_count *count) {
    for (const smx_bank_count *other = summary->banks; other < count; other++)
        if (strcmp(other->step->instruction.name, count->step->instruction.name) == 0) return false;
    return true;
}

static void print_rules(const smx_summary *summary) {
    fputs("  rules for the banks, and their sources:\n", stderr);
    for (size_t i = 0; i < summary->bank_count; i++) {
        const smx_bank_count *count = &summary->banks[i];
        const smx_bank_rule *rule = &count->rule;
        if (is_first_of_its_name(summary, count))
            fprintf(stderr, "    %s: %d banks, %s (%s)\n", count->step->instruction.name,
                    rule->banks, rule->phases->description,
                    rule->source ? rule->source : "assumed");
    }
}

static void print(hipFunction_t function, smx_summary *summary) {
    smx_summary_finish(summary);
    flockfile(stderr);
    fprintf(stderr, "softmma-hip: summary of kernel %s on %s\n",
            smx_title_of(function->kernel).text, smm_function_arch(function)->name);
    print_resources(function->kernel, summary);
    print_instructions(summary);
    if (summary->bank_count) {
        print_conflicts(summary);
        print_rules(summary);
    }
    funlockfile(stderr);
}

/* ---- Keeping them ---- */

static void remove_entry(entry *e) {
    smm_list_remove(&entries, e);
    smx_summary_clear(&e->summary);
    free(e);
}

void smm_summaries_print(hipModule_t module) {
    for (size_t i = 0; i < entries.count;) {
        entry *e = entries.items[i];
        if (module && e->function->module != module) {
            i++;
        } else {
            if (e->summary.launches) print(e->function, &e->summary);
            remove_entry(e);
        }
    }
}

static bool is_wanted(void) {
    const char *value = getenv("SOFTMMA_HIP_SUMMARY");
    return value && *value && strcmp(value, "0") != 0;
}

/* NULL if there is no memory. */
static entry *entry_of(hipFunction_t function) {
    for (size_t i = 0; i < entries.count; i++)
        if (((entry *)entries.items[i])->function == function) return entries.items[i];
    entry *made = calloc(1, sizeof *made);
    if (!made || !smm_list_add(&entries, made)) {
        free(made);
        return NULL;
    }
    made->function = function;
    return made;
}

bool smm_summaries_run(hipFunction_t function, const smx_launch *launch, smx_error *error) {
    if (!is_wanted()) return smx_run(launch, error);
    entry *e = entry_of(function);
    return e ? smx_summary_run(&e->summary, launch, error)
             : smx_fail(error, SMX_NO_MEMORY, "there is not enough memory for a summary");
}

/* The parent will print them. */
static void forget_in_child(void) {
    while (entries.count)
        remove_entry(entries.items[0]);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_in_child);
}

/* Another thread may be in a kernel, so without summaries the lock is left alone. */
__attribute__((destructor)) static void print_at_exit(void) {
    if (!is_wanted()) return;
    SMM_HIP_LOCK();
    smm_summaries_print(NULL);
}
