#include "program.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct words {
    char text[512];
} words;

static words thread_of(const smx_wave *wave, int lane) {
    words w = {""};
    const uint32_t *size = wave->group->size;
    unsigned thread = wave->number * wave->lanes + lane;
    if (lane != SMX_WHOLE_WAVE)
        snprintf(w.text, sizeof w.text, ", lane %d, thread (%u, %u, %u)", lane, thread % size[0],
                 thread / size[0] % size[1], thread / size[0] / size[1]);
    return w;
}

static words place_of(const smx_step *step, const smx_launch *launch) {
    words w = {""};
    if (!step->address) return w;
    smx_source_line source = smx_object_source(smx_program_object(launch->program), step->address);
    if (source.file)
        snprintf(w.text, sizeof w.text, "%s:%d: ", source.file, source.line);
    else
        snprintf(w.text, sizeof w.text,
                 "%+td bytes from the entry: ", step->address - launch->kernel->entry);
    return w;
}

void smx_fault(const smx_wave *wave, int lane, smx_status status, const char *format, ...) {
    smx_dispatch *dispatch = wave->worker->dispatch;
    if (!atomic_exchange(&dispatch->has_failed, true)) {
        words cause;
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(cause.text, sizeof cause.text, format, arguments);
        va_end(arguments);
        const uint32_t *id = wave->group->id;
        smx_fail(dispatch->error, status, "%skernel %s, block (%u, %u, %u), wave %d%s: %s",
                 place_of(wave->step, dispatch->launch).text,
                 smx_title_of(dispatch->launch->kernel).text, id[0], id[1], id[2], wave->number,
                 thread_of(wave, lane).text, cause.text);
    }
    longjmp(wave->worker->escape, 1);
}
