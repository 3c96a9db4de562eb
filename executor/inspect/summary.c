#include "summary.h"

#include "../run/observer.h"
#include "../run/program.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { RECENT_NAMES = 509 };

/* One launch's view of a summary. */
typedef struct tally {
    smx_summary *summary;
    const smx_step *previous;
    bool lacks_memory;
    struct {
        const char *name;
        smx_class class;
    } recent[RECENT_NAMES];
} tally;

/* ---- Classes ---- */

const char *smx_class_name(smx_class class) {
#define NAME(enumerator, name) name,
    return (const char *[]){SMX_CLASSES(NAME)}[class];
#undef NAME
}

/* Those that their encoding does not tell. */
static const struct {
    smx_class class;
    const char *patterns[5];
} exceptions[] = {
    {SMX_MATRIX_CLASS, {"v_*mfma*", "v_*wmma*"}},
    {SMX_BRANCH_CLASS, {"s_*branch*", "s_call_*", "s_setpc_*", "s_swappc_*"}},
    {SMX_BARRIER_CLASS, {"s_barrier*", "ds_gws_barrier"}},
    {SMX_WAIT_CLASS, {"s_wait*"}},
    {SMX_OTHER_CLASS, {"*_nop"}},
};

static smx_class class_of(const smx_instruction *instruction) {
    for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++)
        for (const char *const *pattern = exceptions[i].patterns; *pattern; pattern++)
            if (fnmatch(*pattern, instruction->name, 0) == 0) return exceptions[i].class;

    switch (instruction->encoding) {
    case SMX_SOP1:
    case SMX_SOP2:
    case SMX_SOPK:
    case SMX_SOPC: return SMX_SCALAR_CLASS;
    case SMX_SMEM: return SMX_SCALAR_MEMORY_CLASS;
    case SMX_DS: return SMX_LDS_CLASS;
    case SMX_FLAT:
    case SMX_GLOBAL:
    case SMX_MUBUF:
    case SMX_MTBUF: return SMX_VECTOR_MEMORY_CLASS;
    case SMX_SCRATCH: return SMX_SCRATCH_CLASS;
    case SMX_SOPP:
    case SMX_GRAPHICS: return SMX_OTHER_CLASS;
    default: return SMX_VECTOR_CLASS;
    }
}

/* A VOPD is several steps. A load to LDS may give way and start again, and a wave repeats the
 * grid's barrier until that opens. */
static bool is_extra(const smx_wave *wave, const smx_step *previous) {
    const smx_step *step = wave->step;
    return (previous && previous->next == step && previous->address == step->address) ||
           (step->instruction.memory.lds && wave->has_read_lds) || wave->awaited_global;
}

static void count_step(void *context, const smx_wave *wave) {
    tally *t = context;
    const smx_instruction *instruction = &wave->step->instruction;
    bool counts = instruction->name && !is_extra(wave, t->previous);
    t->previous = wave->step;
    if (!counts) return;

    size_t slot = (uintptr_t)instruction->name % RECENT_NAMES;
    if (t->recent[slot].name != instruction->name) {
        t->recent[slot].name = instruction->name;
        t->recent[slot].class = class_of(instruction);
    }
    t->summary->executed[t->recent[slot].class]++;
}

/* ---- Matrix instructions ---- */

static void count_product(void *context, const softmma_instruction *instruction,
                          softmma_evidence evidence) {
    tally *t = context;
    smx_summary *s = t->summary;
    for (smx_matrix_count *m = s->matrices; m < s->matrices + s->matrix_count; m++)
        if (m->instruction == instruction && m->evidence == evidence) {
            m->executed++;
            return;
        }
    smx_matrix_count *grown = realloc(s->matrices, (s->matrix_count + 1) * sizeof *grown);
    t->lacks_memory |= !grown;
    if (!grown) return;
    s->matrices = grown;
    grown[s->matrix_count++] = (smx_matrix_count){instruction, evidence, 1};
}

/* ---- Banks. Until the summary is finished there is a count for each step, in order. ---- */

static size_t position_of(const smx_summary *s, const smx_step *step) {
    size_t low = 0, high = s->bank_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)s->banks[middle].step < (uintptr_t)step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* NULL if there is no memory. */
static smx_bank_count *bank_count_of(smx_summary *s, const smx_wave *wave,
                                     const smx_access *access) {
    size_t i = position_of(s, wave->step);
    if (i < s->bank_count && s->banks[i].step == wave->step) return &s->banks[i];

    smx_bank_count *grown = realloc(s->banks, (s->bank_count + 1) * sizeof *grown);
    if (!grown) return NULL;
    s->banks = grown;
    memmove(&grown[i + 1], &grown[i], (s->bank_count++ - i) * sizeof *grown);
    const smx_object *object = smx_program_object(wave->worker->dispatch->launch->program);
    grown[i] = (smx_bank_count){wave->step, smx_object_source(object, wave->step->address),
                                smx_bank_rule_of(wave, access)};
    return &grown[i];
}

static void count_access(void *context, const smx_wave *wave, const smx_access *access,
                         smx_space space) {
    tally *t = context;
    if (space != SMX_IN_LDS || !access->lanes) return;
    smx_bank_count *count = bank_count_of(t->summary, wave, access);
    t->lacks_memory |= !count;
    if (!count) return;
    count->accesses++;
    smx_add_conflicts(&count->conflicts, &count->rule, access, wave->group->lds.start);
}

static int by_place(const void *left, const void *right) {
    const smx_bank_count *a = left, *b = right;
    int order = strcmp(a->place.file ? a->place.file : "", b->place.file ? b->place.file : "");
    if (!order) order = a->place.line - b->place.line;
    return order ? order : strcmp(a->step->instruction.name, b->step->instruction.name);
}

static int by_conflicts(const void *left, const void *right) {
    const smx_bank_count *a = left, *b = right;
    if (a->conflicts.count == b->conflicts.count) return by_place(a, b);
    return a->conflicts.count > b->conflicts.count ? -1 : 1;
}

void smx_summary_finish(smx_summary *summary) {
    if (!summary->bank_count) return;
    smx_bank_count *kept = summary->banks, *end = kept + summary->bank_count;
    qsort(summary->banks, summary->bank_count, sizeof *kept, by_place);
    for (const smx_bank_count *count = kept + 1; count < end; count++)
        if (by_place(kept, count) == 0) {
            kept->accesses += count->accesses;
            kept->conflicts.count += count->conflicts.count;
            kept->conflicts.ways = MAX(kept->conflicts.ways, count->conflicts.ways);
        } else {
            *++kept = *count;
        }
    summary->bank_count = kept + 1 - summary->banks;
    qsort(summary->banks, summary->bank_count, sizeof *kept, by_conflicts);
}

/* ---- Launches ---- */

static uint64_t blocks_of(const smx_shape *shape) {
    uint64_t blocks = 1;
    for (int axis = 0; axis < 3; axis++)
        blocks *= ((uint64_t)shape->grid[axis] + shape->block[axis] - 1) / shape->block[axis];
    return blocks;
}

bool smx_summary_run(smx_summary *summary, const smx_launch *launch, smx_error *error) {
    tally t = {summary};
    smx_observer observer = {&t, launch->observer, .step = count_step, .access = count_access,
                             .product = count_product};
    smx_launch observed = *launch;
    observed.observer = &observer;
    observed.has_one_thread = true;
    bool has_ended = smx_run(&observed, error);
    if (!t.previous) return has_ended;

    summary->launches++;
    summary->failures += !has_ended;
    summary->blocks += blocks_of(&launch->shape);
    summary->most_dynamic_lds = MAX(summary->most_dynamic_lds, launch->shape.dynamic_lds_bytes);
    if (!has_ended || !t.lacks_memory) return has_ended;
    return smx_fail(error, SMX_NO_MEMORY, "there is not enough memory for the summary of %s",
                    smx_title_of(launch->kernel).text);
}

void smx_summary_clear(smx_summary *summary) {
    free(summary->matrices);
    free(summary->banks);
    *summary = (smx_summary){0};
}
