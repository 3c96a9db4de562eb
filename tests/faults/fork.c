/* A child of fork gets the same bits, although its parent's OpenMP threads did not survive. */
#include "routes.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEADLOCK_SECONDS = 120 };

static bool is_right(const route *r, const grid *d) {
    return route_run(r, d) == SOFTMMA_OK && memcmp(d->memory, r->expected.memory, d->bytes) == 0;
}

static void expect_child_is_right(const route *r) {
    grid d = route_new_d(r);
    pid_t child = fork();
    if (child == 0) {
        alarm(DEADLOCK_SECONDS);
        _exit(!is_right(r, &d));
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    EXPECT(status == 0, "%s in a child: wait status %#x", r->name, status);
}

START_TEST(a_child_multiplies_before_and_after_its_parent) {
    route r = route_new(_i, 0, 0);
    grid d = route_new_d(&r);
    atomic_int threads = 0;
#pragma omp parallel num_threads(2)
    threads++;
    expect_child_is_right(&r);
    ck_assert(is_right(&r, &d));
    expect_child_is_right(&r);
}
END_TEST

typedef struct busy {
    route route;
    grid d;
    atomic_bool started, stop, wrong;
} busy;

static void *keep_multiplying(void *argument) {
    busy *b = argument;
    while (!b->stop) {
        if (!is_right(&b->route, &b->d)) b->wrong = true;
        b->started = true;
    }
    return NULL;
}

START_TEST(a_child_multiplies_while_another_thread_of_its_parent_does) {
    busy b = {route_new(0, 0, 0)};
    b.d = route_new_d(&b.route);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, keep_multiplying, &b), 0);
    while (!b.started)
        sched_yield();
    for (int i = 0; i < 5; i++)
        expect_child_is_right(&b.route);
    b.stop = true;
    pthread_join(thread, NULL);
    ck_assert(!b.wrong);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_child_multiplies_before_and_after_its_parent, 0, ROUTES);
    tcase_add_test(tests, a_child_multiplies_while_another_thread_of_its_parent_does);
}
