/* Random programs of fills, copies and waits, against a model that keeps for each step the set of
 * all that come before it, and for each fill or copy the set of its bytes. */
#include "calls.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEPS = 64, STREAMS = 5, EVENTS = 3, BYTES = 8192, PROGRAMS = 200 };

/* Stream 0 is the null stream, and the next two block. */
static bool blocks(int stream) {
    return stream <= 2;
}

typedef struct rows {
    int start, width, pitch, count;
} rows;

typedef struct move {
    enum { FILL, COPY, RECORD, WAIT, SYNCHRONIZE_STREAM, SYNCHRONIZE_EVENT, KINDS } kind;
    int stream, event;
    rows to, from;
} move;

static int below(rng *r, int end) {
    return (int)rng_between(r, 0, end - 1);
}

static rows draw_rows(rng *r, int width, int count) {
    int pitch = width + below(r, 6) * 4;
    return (rows){below(r, BYTES - pitch * count), width, pitch, count};
}

static move draw_move(rng *r) {
    int width = 1 + below(r, 4), count = 1 + below(r, 12);
    move m = {below(r, KINDS), below(r, STREAMS), below(r, EVENTS)};
    if (m.kind >= SYNCHRONIZE_STREAM && below(r, 2)) m.kind = WAIT;
    if (m.kind <= COPY) m.to = draw_rows(r, width, count);
    if (m.kind == COPY) m.from = draw_rows(r, width, count);
    return m;
}

/* ---- The model ---- */

static bool has_byte(rows x, int byte) {
    byte -= x.start;
    return x.count && byte >= 0 && byte / x.pitch < x.count && byte % x.pitch < x.width;
}

static bool overlap(rows a, rows b) {
    for (int i = 0; i < a.count * a.width; i++)
        if (has_byte(b, a.start + i / a.width * a.pitch + i % a.width)) return true;
    return false;
}

static bool conflict(const move *a, const move *b) {
    return overlap(a->to, b->to) || overlap(a->to, b->from) || overlap(a->from, b->to);
}

/* The first step that races with an earlier one; or STEPS. */
static int first_race(const move *moves) {
    uint64_t host = 0, streams[STREAMS] = {0}, events[EVENTS] = {0};
    for (int i = 0; i < STEPS; i++) {
        const move *m = &moves[i];
        uint64_t before = host | streams[m->stream];
        for (int other = 0; !m->stream && blocks(other); other++)
            before |= streams[other];
        if (m->kind == SYNCHRONIZE_STREAM) host = before;
        if (m->kind == SYNCHRONIZE_EVENT) host |= events[m->event];
        if (m->kind >= SYNCHRONIZE_STREAM) continue;

        if (blocks(m->stream)) before |= streams[0];
        if (m->kind == WAIT) before |= events[m->event];
        if (m->kind == RECORD) events[m->event] = before;
        for (int j = 0; m->kind <= COPY && j < i; j++)
            if (!(before >> j & 1) && moves[j].kind <= COPY && conflict(m, &moves[j])) return i;
        streams[m->stream] = before | UINT64_C(1) << i;
    }
    return STEPS;
}

/* ---- The runtime ---- */

static hipError_t make_move(const move *m, char *memory, hipStream_t stream, hipEvent_t event) {
    char *to = memory + m->to.start, *from = memory + m->from.start;
    switch (m->kind) {
    case FILL: return hipMemset2DAsync(to, m->to.pitch, 1, m->to.width, m->to.count, stream);
    case COPY:
        return hipMemcpy2DAsync(to, m->to.pitch, from, m->from.pitch, m->to.width, m->to.count,
                                hipMemcpyDefault, stream);
    case RECORD: return hipEventRecord(event, stream);
    case WAIT: return hipStreamWaitEvent(stream, event, 0);
    case SYNCHRONIZE_STREAM: return hipStreamSynchronize(stream);
    default: return hipEventSynchronize(event);
    }
}

/* In a process of its own, which the first report ends. */
static _Noreturn void run(const move *moves, volatile int *reached) {
    hipStream_t streams[STREAMS] = {NULL};
    hipEvent_t events[EVENTS];
    void *memory;
    setenv("SOFTMMA_HIP_CHECKS", "fatal", 1);
    bool failed = !freopen("/dev/null", "w", stderr) || hipMalloc(&memory, BYTES);
    for (int i = 1; i < STREAMS; i++)
        failed |= hipStreamCreateWithFlags(&streams[i], blocks(i) ? 0 : hipStreamNonBlocking);
    for (int i = 0; i < EVENTS; i++)
        failed |= hipEventCreate(&events[i]);
    for (*reached = 0; *reached < STEPS && !failed; ++*reached) {
        const move *m = &moves[*reached];
        failed = make_move(m, memory, streams[m->stream], events[m->event]);
    }
    _exit(failed ? 2 : 0);
}

START_TEST(the_first_report_is_of_the_first_race) {
    rng r = {16};
    int *reached =
        mmap(NULL, sizeof *reached, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ck_assert(reached != MAP_FAILED);
    int racing = 0;
    for (int program = 0; program < PROGRAMS; program++) {
        move moves[STEPS];
        for (int i = 0; i < STEPS; i++)
            moves[i] = draw_move(&r);
        int expected = first_race(moves), status;
        pid_t child = fork();
        if (!child) run(moves, reached);
        ck_assert(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
        EXPECT(*reached == expected && WEXITSTATUS(status) == (expected < STEPS),
               "program %d stops at step %d with status %d, and not at %d", program, *reached,
               WEXITSTATUS(status), expected);
        racing += expected < STEPS;
    }
    EXPECT(racing > PROGRAMS / 10 && racing < PROGRAMS - PROGRAMS / 10, "%d race", racing);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_first_report_is_of_the_first_race);
}
