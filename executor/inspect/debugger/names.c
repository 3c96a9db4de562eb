/* From a name to a thread's value. */
#include "values.h"

static const char optimized_out[] = "optimized out";

/* ---- Variables ---- */

static smx_value absent(const smx_variable *variable, const char *why) {
    return (smx_value){variable->type, .absence = why};
}

static uint64_t flat(uint32_t aperture, uint32_t offset) {
    return (uint64_t)aperture << 32 | offset;
}

static bool is_innermost_call(const smx_debugger *d, const smx_frame *frame) {
    return frame->call + 1 == d->thread.track->depth;
}

/* Where a frame is in each lane's scratch. False before its function has made it, and after that
 * has given it up. */
static bool find_base(const smx_debugger *d, const smx_frame *frame, uint32_t *base) {
    enum { HAS_SCRATCH_DESCRIPTOR = 1 };
    const smx_scope *function = smx_outermost(frame->spot.scope);
    const smx_call *call = &d->thread.track->calls[frame->call];
    smx_operand pointer = function->frame_register;
    *base = 0;
    if (frame->address < function->body) return false;
    if (pointer.place == SMX_ABSENT) return !call->from;
    if (pointer.place != SMX_SCALAR || pointer.index != SMX_FRAME_POINTER) return false;

    *base = is_innermost_call(d, frame) ? d->thread.wave->s[pointer.index] : call[1].frame_pointer;
    if (call->from && *base < call->stack_pointer) return false;
    /* Scratch that is reached as a buffer is counted for the whole wave. */
    if (d->launch->kernel->descriptor.properties & HAS_SCRATCH_DESCRIPTOR)
        *base /= d->thread.wave->lanes;
    return true;
}

static smx_value in_frame(smx_debugger *d, const smx_frame *frame, const smx_variable *variable,
                          const smx_home *home) {
    uint32_t base, offset;
    if (!find_base(d, frame, &base)) return absent(variable, "outside its function's body");
    uint64_t address = flat(SMX_PRIVATE_APERTURE, base + home->number);
    if (home->kind == SMX_IN_FRAME) return smx_value_at(variable->type, address);
    if (!smx_peek(d, address, &offset, sizeof offset)) return absent(variable, "out of reach");
    uint32_t aperture = home->kind == SMX_IN_SHARED ? SMX_SHARED_APERTURE : SMX_PRIVATE_APERTURE;
    return smx_value_at(variable->type, flat(aperture, offset));
}

/* A lane that is left out of a path has its registers from another, and a call may overwrite any.
 */
static smx_value in_register(const smx_debugger *d, const smx_frame *frame,
                             const smx_variable *variable, smx_operand operand) {
    const smx_thread *thread = &d->thread;
    if (!is_innermost_call(d, frame)) return absent(variable, "not saved across the call");
    if (!smx_is_active(thread)) return absent(variable, "unknown while the thread is not active");
    return smx_value_of_bits(variable->type,
                             operand.place == SMX_SCALAR
                                 ? thread->wave->s[operand.index]
                                 : smx_row(thread->wave, operand.index)[thread->lane]);
}

static smx_value at_home(smx_debugger *d, const smx_frame *frame, const smx_variable *variable,
                         const smx_home *home) {
    if (home->kind == SMX_IS_CONSTANT) return smx_value_of_bits(variable->type, home->number);
    if (home->kind == SMX_AT_ADDRESS) return smx_value_at(variable->type, home->number);
    const smx_call *call = &d->thread.track->calls[frame->call];
    if (!(call->lanes >> d->thread.lane & 1)) return absent(variable, "in a call that it skipped");
    if (home->kind == SMX_IN_REGISTER) return in_register(d, frame, variable, home->in_register);
    if (home->kind == SMX_IN_RESULT)
        return smx_value_at(variable->type, flat(SMX_PRIVATE_APERTURE, call->v0[d->thread.lane]));
    return in_frame(d, frame, variable, home);
}

static smx_value find_value(smx_debugger *d, const smx_frame *frame, const smx_variable *variable) {
    for (const smx_home *home = variable->homes; home; home = home->next)
        if (frame->address >= home->start && frame->address < home->end)
            return at_home(d, frame, variable, home);
    smx_value given;
    if (variable->is_const && smx_value_at_entry(d, variable, &given)) return given;
    bool is_optimized = smx_outermost(frame->spot.scope)->is_optimized;
    return absent(variable, is_optimized ? optimized_out : "not placed by the compiler");
}

static const smx_scope *scope_of(const smx_frame *frame, const smx_variable *variable) {
    const smx_scope *scope = frame->spot.scope;
    for (; scope != scope->function; scope = scope->parent)
        for (const smx_variable *v = scope->variables; v; v = v->next)
            if (v == variable) return scope;
    return scope;
}

/* A loop's counter opens a block, and has its value once the first piece of that has run. */
static bool is_past_header(const smx_debugger *d, const smx_frame *frame,
                           const smx_variable *variable) {
    const smx_scope *block = scope_of(frame, variable);
    if (block == block->function) return false;
    for (const char *at = block->entry; at <= frame->address; at += 4)
        if (smx_line_in(smx_spot_at(d->info, at), block->function) != variable->line)
            return at != block->entry;
    return false;
}

/* A variable is in scope for all its block, but holds nothing until its own line has run. */
bool smx_is_declared(const smx_debugger *d, const smx_frame *frame, const smx_variable *variable) {
    int line = frame->spot.line.number;
    if (!line || variable->is_parameter || variable->line < line) return true;
    smx_home_kind kind = variable->homes ? variable->homes->kind : SMX_IN_FRAME;
    if (kind == SMX_IN_SHARED) return variable->line == line;
    if (kind != SMX_IN_FRAME && kind != SMX_IN_RESULT) return true;
    return variable->line == line && is_past_header(d, frame, variable);
}

smx_value smx_value_of_variable(smx_debugger *d, const smx_frame *frame,
                                const smx_variable *variable) {
    smx_value value = smx_is_declared(d, frame, variable) ? find_value(d, frame, variable)
                                                          : absent(variable, "not yet declared");
    value.variable = variable;
    return value;
}

/* ---- The kernel's arguments ---- */

static uint64_t address_of_argument(const smx_debugger *d, size_t index) {
    return (uintptr_t)d->thread.wave->worker->dispatch->arguments +
           d->launch->kernel->arguments[index].offset;
}

bool smx_value_at_entry(const smx_debugger *d, const smx_variable *variable, smx_value *value) {
    const smx_kernel *kernel = d->launch->kernel;
    const smx_scope *function = smx_spot_at(d->info, kernel->entry).scope;
    size_t count = 0, index = SIZE_MAX;
    for (const smx_variable *v = function ? smx_outermost(function)->variables : NULL;
         v && v->is_parameter; v = v->next, count++)
        if (v == variable) index = count;
    if (count != kernel->parameter_count || index >= count ||
        kernel->arguments[index].size != variable->type->size)
        return false;
    *value = smx_value_at(variable->type, address_of_argument(d, index));
    return true;
}

smx_value smx_value_of_argument(const smx_debugger *d, size_t index, smx_data_type *type) {
    uint32_t size = d->launch->kernel->arguments[index].size;
    *type = size == 1 || size == 2 || size == 4 || size == 8
                ? (smx_data_type){SMX_SIGNED, size == 8 ? "long" : "int", size}
                : (smx_data_type){SMX_ARRAY, .size = size, .target = &smx_byte, .count = size};
    return smx_value_at(type, address_of_argument(d, index));
}

/* ---- Names ---- */

/* DWARF puts static variables in the function itself, so one scope may have a name twice. */
static bool find_local(smx_debugger *d, const char *name, smx_value *value) {
    const smx_frame *frame = smx_selected(d);
    const smx_variable *best = NULL;
    const smx_scope *best_scope = NULL;
    for (const smx_scope *s = frame->spot.scope; s; s = s == s->function ? NULL : s->parent)
        for (const smx_variable *v = s->variables; v; v = v->next) {
            if (strcmp(v->name, name) != 0) continue;
            bool is_nearer = s == best_scope && smx_is_declared(d, frame, v);
            if (!best || is_nearer || !smx_is_declared(d, frame, best)) best = v, best_scope = s;
        }
    if (best) *value = smx_value_of_variable(d, frame, best);
    return best;
}

/* That is also how a lambda has what it captured. */
static bool find_in_this(smx_debugger *d, const char *name, smx_value *value) {
    smx_value self;
    if (!find_local(d, "this", &self) || self.type->kind != SMX_POINTER) return false;
    smx_value object = smx_value_at(self.type->target, self.absence ? 0 : smx_bits_of(d, &self));
    if (!self.absence) return smx_find_member(d, &object, name, value);
    for (const smx_member *m = object.type->members; m; m = m->next)
        if (m->name && strcmp(m->name, name) == 0) smx_need(d, &self);
    return false;
}

static bool find_built_in(const smx_debugger *d, const char *name, smx_value *value) {
    static const smx_member z = {"z", &smx_unsigned, 64}, y = {"y", &smx_unsigned, 32, .next = &z},
                            x = {"x", &smx_unsigned, 0, .next = &y};
    static const smx_data_type dim3 = {SMX_RECORD, "dim3", 12, .members = &x};
    const smx_wave *wave = d->thread.wave;
    uint32_t index[3];
    smx_thread_index(wave, d->thread.lane, index);
    const struct {
        const char *name;
        const smx_data_type *type;
        const void *bytes;
    } all[] = {
        {"threadIdx", &dim3, index},
        {"blockIdx", &dim3, wave->group->id},
        {"blockDim", &dim3, wave->group->size},
        {"gridDim", &dim3, wave->worker->dispatch->groups},
        {"warpSize", &smx_int, &wave->lanes},
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (strcmp(all[i].name, name) != 0) continue;
        *value = (smx_value){all[i].type};
        memcpy(value->bytes, all[i].bytes, all[i].type->size);
        return true;
    }
    return false;
}

static bool ends_with_name(const char *whole, const char *name) {
    size_t length = strlen(name), all = strlen(whole);
    return all > length && whole[all - length - 1] == ':' &&
           strcmp(whole + all - length, name) == 0;
}

/* A name may leave out its namespaces if that leaves no doubt. */
static bool find_global(smx_debugger *d, const char *name, smx_value *value) {
    const smx_frame *frame = smx_selected(d);
    const smx_scope *function = smx_outermost(frame->spot.scope);
    const smx_variable *found = NULL, *other = NULL;
    bool is_exact = strncmp(name, "::", 2) == 0;
    for (const smx_variable *v = function ? function->globals : NULL; v; v = v->next) {
        if (strcmp(v->name, name + 2 * is_exact) != 0 &&
            (is_exact || !ends_with_name(v->name, name)))
            continue;
        if (found && found->homes && v->homes && found->homes->number != v->homes->number)
            other = found;
        if (!found || v->homes) found = v;
    }
    if (other) smx_refuse(d, "%s could be ::%s or ::%s", name, other->name, found->name);
    if (!found) return false;
    *value = find_value(d, frame, found);
    value->variable = found;
    return true;
}

const char *smx_advice(const smx_debugger *d) {
    const smx_scope *function = smx_outermost(smx_selected(d)->spot.scope);
    if (!function || !function->has_variables)
        return "This code has no variables, only lines and registers; for HIP, rebuild with -g";
    return function->is_optimized ? "This code is optimized, so a variable may be missing, or be "
                                    "as on a neighbouring line; rebuild with -g -O0"
                                  : NULL;
}

smx_value smx_value_named(smx_debugger *d, const char *name) {
    smx_value value;
    if (find_local(d, name, &value) || find_in_this(d, name, &value) ||
        find_built_in(d, name, &value) || find_global(d, name, &value))
        return value;
    const char *advice = smx_advice(d);
    smx_refuse(d, "there is no %s here%s%s", name, advice ? ". " : "", advice ? advice : "");
}
