/* The commands that show variables. */
#include "values.h"

#include <stdlib.h>

/* The most numbers that are printed of one value. */
enum { MOST_ASKED = 1 << 16, MOST_LISTED = 32 };

/* Once is enough while nothing is missing. */
static void advise(smx_debugger *d, bool is_any_missing) {
    const char *advice = smx_advice(d);
    if (!advice || (d->has_advised && !is_any_missing)) return;
    smx_say(d, "%s.\n", advice);
    d->has_advised = true;
}

static bool has_variables(const smx_frame *frame) {
    return frame->spot.scope && smx_outermost(frame->spot.scope)->has_variables;
}

static void say_named(smx_debugger *d, const char *name, const smx_value *value, char format,
                      int most) {
    smx_value given;
    smx_say(d, "%s = ", name);
    smx_say_value(d, value, format, most);
    if (value->absence && smx_value_at_entry(d, value->variable, &given)) {
        smx_say(d, ", %s@entry = ", value->variable->name);
        smx_say_value(d, &given, format, most);
    }
    smx_say(d, "\n");
}

void smx_print_command(smx_debugger *d, smx_request *request) {
    smx_made_types types;
    smx_value value = smx_evaluate(d, request->text, &types);
    say_named(d, request->text, &value, request->format, MOST_ASKED);
    if (has_variables(smx_selected(d))) advise(d, value.absence);
}

void smx_whatis(smx_debugger *d, smx_request *request) {
    smx_made_types types;
    smx_value value = smx_evaluate(d, request->text, &types);
    smx_say(d, "type = ");
    smx_say_type(d, value.type);
    smx_say(d, "\n");
}

/* ---- Displays ---- */

struct smx_display {
    smx_display *next;
    char format, text[];
};

static void say_display(smx_debugger *d, void *argument) {
    const smx_display *display = argument;
    smx_made_types types;
    smx_value value = smx_evaluate(d, display->text, &types);
    say_named(d, display->text, &value, display->format, MOST_ASKED);
}

void smx_say_displays(smx_debugger *d) {
    for (smx_display *display = d->displays; display; display = display->next)
        smx_attempt(d, say_display, display);
}

void smx_display_command(smx_debugger *d, smx_request *request) {
    smx_check_syntax(d, request->text);
    size_t bytes = strlen(request->text) + 1;
    smx_display *added = calloc(1, sizeof *added + bytes), **link = &d->displays;
    if (!added) smx_refuse(d, "there is not enough memory for a display");
    added->format = request->format;
    memcpy(added->text, request->text, bytes);
    while (*link)
        link = &(*link)->next;
    *link = added;
    if (d->thread.wave) say_display(d, added);
}

void smx_undisplay(smx_debugger *d, smx_request *request) {
    smx_expect_end(d, request->text);
    for (smx_display *next; d->displays; d->displays = next) {
        next = d->displays->next;
        free(d->displays);
    }
}

/* ---- A frame's variables ---- */

/* Those of the innermost block come first. */
static void say_variables(smx_debugger *d, bool are_parameters) {
    const smx_frame *frame = smx_selected(d);
    bool has_any = false, lacks_any = false;
    for (const smx_scope *s = frame->spot.scope; s; s = s == s->function ? NULL : s->parent)
        for (const smx_variable *v = s->variables; v; v = v->next) {
            if (v->is_parameter != are_parameters || v->is_unlisted ||
                !smx_is_declared(d, frame, v))
                continue;
            smx_value value = smx_value_of_variable(d, frame, v);
            say_named(d, v->name, &value, 0, MOST_LISTED);
            has_any = true;
            lacks_any |= value.absence != NULL;
        }
    if (!has_any) smx_say(d, are_parameters ? "No arguments.\n" : "No locals so far.\n");
    advise(d, lacks_any);
}

void smx_info_locals(smx_debugger *d, smx_request *request) {
    smx_expect_end(d, request->text);
    if (has_variables(smx_selected(d)))
        say_variables(d, false);
    else
        advise(d, true);
}

/* The metadata gives their sizes and nothing more. */
static void say_untyped_arguments(smx_debugger *d) {
    for (size_t i = 0; i < d->launch->kernel->parameter_count; i++) {
        smx_data_type type;
        smx_value value = smx_value_of_argument(d, i, &type);
        smx_say(d, "$arg%zu = ", i);
        smx_say_value(d, &value, type.size < 8 ? 0 : 'x', MOST_LISTED);
        smx_say(d, "\n");
    }
}

void smx_info_args(smx_debugger *d, smx_request *request) {
    smx_expect_end(d, request->text);
    if (has_variables(smx_selected(d)))
        say_variables(d, true);
    else
        say_untyped_arguments(d);
}

void smx_say_parameters(smx_debugger *d, size_t index) {
    const smx_frame *frame = &d->thread.frames[index];
    if (!has_variables(frame)) return;
    const char *separator = "";
    smx_say(d, " (");
    for (const smx_variable *v = frame->spot.scope->function->variables; v; v = v->next) {
        if (!v->is_parameter || v->is_unlisted) continue;
        const smx_data_type *type = v->type->kind == SMX_REFERENCE ? v->type->target : v->type;
        smx_value value = smx_value_of_variable(d, frame, v);
        smx_say(d, "%s%s=", separator, v->name);
        if (type->kind >= SMX_ARRAY)
            smx_say(d, "...");
        else
            smx_say_value(d, &value, 0, 1);
        separator = ", ";
    }
    smx_say(d, ")");
}

/* The optimizer may drop a result that no caller uses. */
void smx_say_result(smx_debugger *d, const smx_scope *function) {
    const smx_data_type *type = function->result;
    if (function->is_optimized || type->kind == SMX_OPAQUE || type->kind >= SMX_REFERENCE) return;
    const uint32_t *v0 = smx_row(d->thread.wave, 0), *v1 = smx_row(d->thread.wave, 1);
    smx_value value =
        smx_value_of_bits(type, (uint64_t)v1[d->thread.lane] << 32 | v0[d->thread.lane]);
    smx_say(d, "It returned ");
    smx_say_value(d, &value, 0, 1);
    smx_say(d, ".\n");
}
