/* Lines of source, from DWARF 4, from compressed and full DWARF 5, and from line tables alone. */
#include "files.h"

#include <pthread.h>

static const char *const files[] = {"v4.co", "v5.co", "v6.co"};

/* The line of `s_sleep n` in kernels.hip. The third is in a header, so it is the call's. */
static const int sleep_lines[] = {[1] = 107, [2] = 101, [3] = 102};

static int line_of_sleep(const smx_object *object, uint32_t n) {
    const char *at = smx_object_kernel(object, "lines")->entry;
    while (test_number(at, 4) != 0xbf8e0000 + n)
        at += 4;
    smx_source_line place = smx_object_source(object, at);
    return place.file && strstr(place.file, "device/kernels.hip") ? place.line : -1;
}

START_TEST(the_innermost_line_of_the_users) {
    smx_range file = test_file(files[_i]);
    const smx_object *object = test_load((smx_range){file.start, SMX_UNKNOWN_SIZE}, "gfx942");
    memset(file.start, 0, file.size);
    for (int n = 1; n <= 3; n++)
        ck_assert_int_eq(line_of_sleep(object, n), sleep_lines[n]);
    ck_assert_ptr_null(smx_object_source(object, smx_object_image(object).start).file);
    ck_assert_ptr_null(smx_object_source(object, NULL).file);
}

START_TEST(an_object_may_have_none) {
    const smx_object *object = test_load(test_file("bundle.co"), "gfx942");
    ck_assert_ptr_null(smx_object_source(object, test_kernel(object, "lines")->entry).file);
}

static void *ask(void *object) {
    return line_of_sleep(object, 3) == sleep_lines[3] ? object : NULL;
}

START_TEST(threads_may_ask_at_once) {
    const smx_object *object = test_load(test_file(files[_i]), "gfx942");
    pthread_t threads[8];
    for (int i = 0; i < COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, ask, (void *)object), 0);
    for (int i = 0; i < COUNT(threads); i++) {
        void *answer;
        pthread_join(threads[i], &answer);
        ck_assert_ptr_eq(answer, object);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_innermost_line_of_the_users, 0, COUNT(files));
    tcase_add_test(tests, an_object_may_have_none);
    tcase_add_loop_test(tests, threads_may_ask_at_once, 0, COUNT(files));
}
