#include "fault.h"

#include "observer.h"
#include "program.h"

#include <stdio.h>

static smx_words thread_of(const smx_wave *wave, int lane) {
    smx_words w = {""};
    const uint32_t *size = wave->group->size;
    unsigned thread = wave->number * wave->lanes + lane;
    if (lane != SMX_WHOLE_WAVE)
        snprintf(w.text, sizeof w.text, ", lane %d, thread (%u, %u, %u)", lane, thread % size[0],
                 thread / size[0] % size[1], thread / size[0] / size[1]);
    return w;
}

smx_source_line smx_nearest_line(const smx_object *object, const char *instruction) {
    enum { FARTHEST = 256 };
    smx_source_line source = {0};
    for (int bytes = 0; !source.file && bytes <= FARTHEST; bytes += 4)
        source = smx_object_source(object, instruction - bytes);
    return source;
}

smx_words smx_place_of(const smx_launch *launch, const char *instruction) {
    smx_words w = {""};
    if (!instruction) return w;
    const smx_object *object = smx_program_object(launch->program);
    smx_source_line source = smx_nearest_line(object, instruction);
    if (source.file)
        snprintf(w.text, sizeof w.text, "%s:%d%s", source.file, source.line,
                 smx_object_source(object, instruction).file ? "" : SMX_OR_NEAR);
    else
        snprintf(w.text, sizeof w.text, "%+td bytes from the entry",
                 instruction - launch->kernel->entry);
    return w;
}

const char *smx_users_instruction(const smx_wave *wave) {
    const smx_object *object = smx_program_object(wave->worker->dispatch->launch->program);
    const char *at = wave->step->address;
    for (int i = MIN(wave->depth, SMX_KEPT_CALLS);
         at && i && smx_object_source(object, at).is_in_header;)
        at = wave->calls[--i]->address;
    return at && smx_object_source(object, at).is_in_header ? wave->step->address : at;
}

void smx_describe(smx_error *error, const smx_wave *wave, int lane, const char *format,
                  va_list cause) {
    const smx_launch *launch = wave->worker->dispatch->launch;
    const uint32_t *id = wave->group->id;
    char text[sizeof error->message / 2];
    vsnprintf(text, sizeof text, format, cause);
    smx_fail(error, SMX_OK, "%s%skernel %s, block (%u, %u, %u), wave %d%s: %s",
             smx_place_of(launch, smx_users_instruction(wave)).text,
             wave->step->address ? ": " : "", smx_title_of(launch->kernel).text, id[0], id[1],
             id[2], wave->number, thread_of(wave, lane).text, text);
}

void smx_tell_observers(const smx_wave *wave, int lane, const char *message) {
    for (const smx_observer *o = wave->worker->dispatch->launch->observer; o; o = o->next)
        if (o->mistake) o->mistake(o->context, &wave->group->waves[wave->number], lane, message);
}

void smx_fault(const smx_wave *wave, int lane, smx_status status, const char *format, ...) {
    smx_dispatch *dispatch = wave->worker->dispatch;
    if (!atomic_exchange(&dispatch->has_failed, true)) {
        va_list arguments;
        va_start(arguments, format);
        smx_describe(dispatch->error, wave, lane, format, arguments);
        va_end(arguments);
        dispatch->error->status = status;
        smx_tell_observers(wave, lane, dispatch->error->message);
    }
    longjmp(wave->worker->escape, 1);
}
