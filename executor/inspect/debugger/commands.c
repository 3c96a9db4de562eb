/* The prompt: finds each command and runs it. */
#include "session.h"

#include <ctype.h>
#include <stdio.h>

void smx_say(smx_debugger *d, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    d->console.say(d->console.context, format, arguments);
    va_end(arguments);
}

void smx_refuse(smx_debugger *d, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(d->refusal.message, sizeof d->refusal.message, format, arguments);
    va_end(arguments);
    longjmp(*d->escape, 1);
}

bool smx_attempt(smx_debugger *d, void (*task)(smx_debugger *d, void *argument), void *argument) {
    jmp_buf escape, *outer = d->escape;
    d->escape = &escape;
    if (setjmp(escape)) {
        d->escape = outer;
        return false;
    }
    task(d, argument);
    d->escape = outer;
    return true;
}

/* ---- The table ---- */

static smx_command help, quit;

enum { NEEDS_THREAD = 1, REPEATS = 2, HAS_FORMAT = 4, MOVES = NEEDS_THREAD | REPEATS };

typedef struct command {
    const char *name;
    const char *others; /* besides any start of the name that is no other's */
    smx_command *run;
    unsigned flags;
    const char *arguments, *help;
} command;

/* clang-format off */
static const command commands[] = {
    {"break", "b br", smx_break, 0, "PLACE [block X,Y,Z] [thread X,Y,Z] [if CONDITION]",
     "stop at FILE:LINE, LINE, FUNCTION, *+OFFSET, or matrix: each matrix instruction"},
    {"tbreak", "", smx_tbreak, 0, "...", "the same, once"},
    {"delete", "d", smx_delete, 0, "[N...]", "remove these breakpoints, or all"},
    {"disable", "dis", smx_disable, 0, "[N...]", "let them rest"},
    {"enable", "", smx_enable, 0, "[N...]", "wake them"},
    {"ignore", "", smx_ignore, 0, "N COUNT", "pass a breakpoint this many times"},
    {"continue", "c r run", smx_continue, REPEATS, "", "run to a breakpoint or a mistake; also run"},
    {"start", "", smx_start, 0, "", "run to the first kernel's first line"},
    {"next", "n", smx_next, MOVES, "[N]", "run this thread to its next line"},
    {"step", "s", smx_step_command, MOVES, "[N]", "the same, but enter your functions"},
    {"stepi", "si", smx_stepi, MOVES, "[N]", "run one instruction of this wave"},
    {"finish", "", smx_finish, MOVES, "", "run until the selected frame returns"},
    {"backtrace", "bt where", smx_backtrace, NEEDS_THREAD, "[N]", "show the calls, inlined or not"},
    {"frame", "f", smx_frame_command, NEEDS_THREAD, "[N]", "select one of them"},
    {"up", "", smx_up, MOVES, "[N]", "select its caller"},
    {"down", "", smx_down, MOVES, "[N]", "select what it called"},
    {"thread", "t", smx_thread_command, NEEDS_THREAD, "[X,Y,Z]", "turn to another of the block"},
    {"list", "l", smx_list, REPEATS, "[[FILE:]LINE[,LAST]]", "show the source"},
    {"disassemble", "", smx_disassemble, NEEDS_THREAD, "[N]", "show the instructions here"},
    {"print", "p", smx_print_command, NEEDS_THREAD | HAS_FORMAT, "[/x|d|u|t|f] EXPRESSION",
     "show a value, such as a[i], s.x, *p@8, n@entry, threadIdx, $v3 or $s[4:5]"},
    {"display", "", smx_display_command, HAS_FORMAT, "EXPRESSION", "print it at every stop"},
    {"undisplay", "", smx_undisplay, 0, "", "forget all of those"},
    {"whatis", "ptype", smx_whatis, NEEDS_THREAD, "EXPRESSION", "show its type"},
    {"info locals", "", smx_info_locals, NEEDS_THREAD, "", "show the frame's variables"},
    {"info args", "", smx_info_args, NEEDS_THREAD, "", "show its parameters"},
    {"info registers", "", smx_info_registers, NEEDS_THREAD | HAS_FORMAT, "[/d|u|f] [NAME...]",
     "show this lane's registers, or all lanes of those named"},
    {"info threads", "", smx_info_threads, NEEDS_THREAD, "", "show where the block's waves are"},
    {"info breakpoints", "", smx_info_breakpoints, 0, "", "list the breakpoints"},
    {"matrix", "m", smx_matrix, NEEDS_THREAD | HAS_FORMAT, "[/x] [A|B|C|D|index|scale_a|scale_b]...",
     "show the operands of this wave's next matrix instruction, running to it"},
    {"save", "", smx_save, NEEDS_THREAD, "FILE [ROW,COLUMN[,BLOCK]]",
     "write one output of that instruction as a case for softmma explain"},
    {"detach", "", smx_detach, 0, "", "let the program run on alone"},
    {"quit", "q kill exit", quit, 0, "[STATUS]", "end the program"},
    {"help", "h", help, 0, "[COMMAND]", "show this"},
};
/* clang-format on */

enum { COMMANDS = sizeof commands / sizeof *commands };

static size_t letters_in(const char *text) {
    size_t count = 0;
    while (isalpha((unsigned char)text[count]))
        count++;
    return count;
}

static bool is_among(const char *word, size_t length, const char *list) {
    for (size_t size; *list; list += size + (list[size] == ' '))
        if ((size = letters_in(list)) == length && strncmp(list, word, length) == 0) return true;
    return false;
}

/* Takes a start of each of the name's words. */
static bool take_start_of(const char **text, const char *name) {
    for (; *name; name += letters_in(name), name += *name == ' ') {
        size_t length = letters_in(*text);
        if (!length || strncmp(*text, name, length) != 0) return false;
        *text += length;
        *text += strspn(*text, " \t");
    }
    return true;
}

/* Of those that fit, one of two words goes first: `i lo` is no `ignore`. */
static const command *take_command(smx_debugger *d, const char **text) {
    size_t length = letters_in(*text);
    const command *found = NULL, *other = NULL;
    const char *rest = *text;
    for (const command *c = commands; c < commands + COMMANDS; c++) {
        const char *after = *text;
        if (is_among(*text, length, c->others) ||
            (length == strlen(c->name) && strncmp(*text, c->name, length) == 0)) {
            *text += length + strspn(*text + length, " \t");
            return c;
        }
        if (!take_start_of(&after, c->name) || after < rest) continue;
        other = after == rest ? found : NULL;
        found = c, rest = after;
    }
    if (other) smx_refuse(d, "that could be %s or %s", other->name, found->name);
    if (!found) smx_refuse(d, "there is no such command; help lists them");
    *text = rest;
    return found;
}

static void say_help(smx_debugger *d, const command *c) {
    enum { COLUMN = 30 };
    int width = (int)(strlen(c->name) + 1 + strlen(c->arguments));
    if (width < COLUMN && strlen(c->help) <= 80 - COLUMN)
        smx_say(d, "%s %s%*s%s\n", c->name, c->arguments, COLUMN - width, "", c->help);
    else
        smx_say(d, "%s %s\n    %s\n", c->name, c->arguments, c->help);
}

static void help(smx_debugger *d, smx_request *request) {
    if (*request->text && strcmp(request->text, "info") != 0) {
        say_help(d, take_command(d, &request->text));
        return;
    }
    for (const command *c = commands; c < commands + COMMANDS; c++)
        if (strncmp(c->name, request->text, strlen(request->text)) == 0) say_help(d, c);
}

static void quit(smx_debugger *d, smx_request *request) {
    uint32_t status = 0;
    smx_take_number(&request->text, &status);
    smx_expect_end(d, request->text);
    d->console.quit(d->console.context, (int)status);
}

/* ---- Running one ---- */

typedef struct order {
    char line[SMX_LONGEST_COMMAND];
    smx_request request;
} order;

static void take_format(smx_debugger *d, smx_request *request) {
    if (!smx_take_word(&request->text, "/")) return;
    if (letters_in(request->text) != 1 || !strchr("xdutf", *request->text))
        smx_refuse(d, "the formats are /x, /d, /u, /t and /f");
    request->format = *request->text++;
    request->text += strspn(request->text, " \t");
}

static void obey(smx_debugger *d, void *argument) {
    order *o = argument;
    smx_request *request = &o->request;
    const command *c = take_command(d, &request->text);
    snprintf(d->repeated, sizeof d->repeated, "%s", c->flags & REPEATS ? c->name : "");
    if (c->flags & HAS_FORMAT) take_format(d, request);
    if (c->flags & NEEDS_THREAD && !d->thread.wave) {
        smx_aim_at(d, request, d->breakpoints ? SMX_CONTINUE : SMX_START, 1);
        request->is_deferred = true;
    } else {
        c->run(d, request);
    }
    if (request->is_deferred) memcpy(d->deferred, o->line, sizeof d->deferred);
}

/* Returns whether the kernel is to go on. */
static bool run_line(smx_debugger *d, const char *line) {
    order o = {0};
    line += strspn(line, " \t");
    size_t length = strlen(line);
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    if (length >= sizeof o.line) {
        smx_say(d, "A command has fewer than %d characters.\n", SMX_LONGEST_COMMAND);
        return false;
    }
    memcpy(o.line, line, length);
    d->deferred[0] = '\0';
    if (!*o.line || *o.line == '#') return false;
    o.request.text = o.line;
    if (smx_attempt(d, obey, &o)) return o.request.resumes;
    smx_say(d, "%s: %s.\n", o.line, d->refusal.message);
    return false;
}

static const char *next_line(smx_debugger *d) {
    if (*d->deferred) return d->deferred;
    if (d->is_out_of_commands) return NULL;
    bool is_typed = d->console.is_attended(d->console.context);
    const char *line = d->console.ask(d->console.context);
    d->is_out_of_commands = !line;
    return line && is_typed && !*line ? d->repeated : line;
}

/* With nobody to ask, a stop shows what somebody would have asked for. */
static void show_unasked(smx_debugger *d) {
    const smx_scope *function = smx_outermost(smx_selected(d)->spot.scope);
    if (d->thread.depth > 1) run_line(d, "backtrace");
    run_line(d, "info args");
    if (function && function->has_variables) run_line(d, "info locals");
}

void smx_converse(smx_debugger *d) {
    uint64_t before = d->commands;
    for (const char *line; (line = next_line(d));) {
        d->commands++;
        if (run_line(d, line)) return;
    }
    if (d->thread.wave && d->commands == before) show_unasked(d);
    if (!d->thread.wave && !d->commands)
        smx_say(d, "With no commands and no terminal, the debugger only shows each mistake's "
                   "variables.\n");
}
