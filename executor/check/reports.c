#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for tdestroy */
#include "reports.h"

#include "../run/program.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Without lines, each copy of an unrolled loop would be a place. */
enum { MOST_WITHOUT_LINES = 4 };

static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *a, const void *b) {
    return strcmp(a, b);
}

static bool add_place(smx_places *places, const char *key) {
    if (tfind(key, &places->tree, compare)) return false;
    char *kept = strdup(key);
    if (kept && !tsearch(kept, &places->tree, compare)) free(kept);
    return true;
}

void smx_forget_places(smx_places *places) {
    tdestroy(places->tree, free);
}

static bool has_line(const smx_wave *wave) {
    const smx_program *program = wave->worker->dispatch->launch->program;
    return smx_nearest_line(smx_program_object(program), wave->step->address).file;
}

static smx_words line_of(const smx_launch *launch, const char *instruction) {
    smx_words place = smx_place_of(launch, instruction);
    char *doubt = strstr(place.text, SMX_OR_NEAR);
    if (doubt) *doubt = 0;
    return place;
}

static bool is_new_place(const smx_wave *wave, smx_mistake mistake, const char *other) {
    const smx_launch *launch = wave->worker->dispatch->launch;
    smx_places *places = smx_program_places(launch->program);
    const void *kernel = has_line(wave) ? NULL : launch->kernel;
    smx_words here = line_of(launch, smx_users_instruction(wave));
    smx_words there = other ? line_of(launch, other) : here;
    bool is_first = strcmp(here.text, there.text) < 0;
    char key[2 * sizeof(smx_words) + 64];
    snprintf(key, sizeof key, "%d %p %s %s", mistake, kernel, is_first ? here.text : there.text,
             is_first ? there.text : here.text);
    if (!add_place(places, key)) return false;
    for (int i = 0; kernel && i < MOST_WITHOUT_LINES; i++) {
        snprintf(key, sizeof key, "%d %p %d", mistake, kernel, i);
        if (add_place(places, key)) return true;
    }
    return !kernel;
}

void smx_report(const smx_wave *wave, int lane, smx_mistake mistake, const char *other,
                const char *format, ...) {
    const smx_host *host = &wave->worker->dispatch->launch->host;
    smx_usage *usage = (smx_usage *)&wave->step->usage;
    if (atomic_fetch_or(&usage->reported, 1 << mistake) >> mistake & 1) return;

    smx_error report;
    va_list arguments;
    va_start(arguments, format);
    smx_describe(&report, wave, lane, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&reporting);
    if (is_new_place(wave, mistake, other)) {
        smx_tell_observers(wave, lane, report.message);
        host->report(host->context, report.message);
    }
    pthread_mutex_unlock(&reporting);
}

uint8_t smx_defer_report(const smx_wave *wave, int lane, const char *format, ...) {
    const smx_launch *launch = wave->worker->dispatch->launch;
    smx_error report;
    va_list arguments;
    va_start(arguments, format);
    smx_describe(&report, wave, lane, format, arguments);
    va_end(arguments);
    smx_tell_observers(wave, lane, report.message);
    smx_words place = line_of(launch, smx_users_instruction(wave));
    return smx_defer(has_line(wave) ? place.text : launch->kernel->name, report.message);
}
