#include "tables.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* The first row that matches a name is its operation. */
static const smx_table *const common_tables[] = {&smx_flow,
                                                 &smx_system,
                                                 &smx_waits_for_counters,
                                                 &smx_scalar_arithmetic,
                                                 &smx_scalar_memory,
                                                 &smx_indexing_modes,
                                                 &smx_relative_moves,
                                                 &smx_counters,
                                                 &smx_transposes,
                                                 &smx_atomics,
                                                 &smx_matrix_operations,
                                                 &smx_exchanges,
                                                 NULL};

static const smx_table *const *vector_tables(const char *host) {
#ifdef __x86_64__
    if (host && strstr(host, "avx512")) return smx_vector_tables_avx512;
    if (host && strstr(host, "avx2")) return smx_vector_tables_avx2;
#endif
    (void)host;
    return smx_vector_tables_portable;
}

/* A pattern ends at a space. */
static bool fits(const char *name, const char *pattern) {
    while (*name && (*pattern == *name || *pattern == '?'))
        name++, pattern++;
    if (*pattern != '*') return !*name && (!*pattern || *pattern == ' ');
    while (*name && !fits(name, pattern + 1))
        name++;
    return fits(name, pattern + 1);
}

static bool is_among(const char *name, const char *patterns) {
    while (!fits(name, patterns)) {
        if (!(patterns = strchr(patterns, ' '))) return false;
        patterns++;
    }
    return true;
}

typedef struct match {
    const char *name;
    const smx_table *const *vector_tables;
    const void *row; /* NULL if there is none */
    smx_binder *bind;
} match;

static bool search_tables(match *wanted, const smx_table *const *tables) {
    for (; *tables; tables++)
        for (size_t i = 0; i < (*tables)->count; i++) {
            const void *row = (const char *)(*tables)->rows + i * (*tables)->row_bytes;
            if (!is_among(wanted->name, *(const char *const *)row)) continue;
            wanted->row = row;
            wanted->bind = (*tables)->bind;
            return true;
        }
    return false;
}

static int compare_matches(const void *left, const void *right) {
    const match *a = left, *b = right;
    if (a->vector_tables == b->vector_tables) return strcmp(a->name, b->name);
    return (uintptr_t)a->vector_tables < (uintptr_t)b->vector_tables ? -1 : 1;
}

/* The tables are searched once for each name. */
static match look_up(const char *name, const char *host) {
    static void *known;
    match wanted = {name, vector_tables(host)};
    match **found = tfind(&wanted, &known, compare_matches);
    if (found) return **found;

    if (!search_tables(&wanted, common_tables)) search_tables(&wanted, wanted.vector_tables);
    match *kept = malloc(sizeof *kept);
    if (kept) *kept = wanted;
    if (kept && !tsearch(kept, &known, compare_matches)) free(kept);
    return wanted;
}

const char *smx_bind_as(smx_step *step, const char *name, const smx_machine *machine) {
    if (step->instruction.encoding == SMX_GRAPHICS) return "work with images or graphics";
    match found = look_up(name, machine->host);
    if (!found.row) return "this instruction";
    step->operation = found.row;
    return found.bind(step, machine);
}

const char *smx_bind(smx_step *step, const smx_machine *machine) {
    return smx_bind_as(step, step->instruction.name, machine);
}

const char *smx_bind_plain(smx_step *step, const smx_machine *machine) {
    (void)machine;
    for (int i = 0; i < 3; i++)
        smx_bind_source(step, i, U32);
    step->run = ((const smx_plain_operation *)step->operation)->run;
    return NULL;
}
