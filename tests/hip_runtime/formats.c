/* What a kernel's printf sends may be anything, since the kernel can write the packet itself. */
#include "../../compat/hip/runtime/printf.h"
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int kept_stdout;
static FILE *printed;

static void divert(void) {
    fflush(stdout);
    kept_stdout = dup(STDOUT_FILENO);
    ck_assert((printed = tmpfile()) && dup2(fileno(printed), STDOUT_FILENO) >= 0);
}

static const char *restore(void) {
    enum { MOST = 256 };
    fflush(stdout);
    ck_assert(dup2(kept_stdout, STDOUT_FILENO) >= 0 && !close(kept_stdout));
    char *text = test_alloc(MOST);
    ck_assert(pread(fileno(printed), text, MOST - 1, 0) >= 0 && !fclose(printed));
    return text;
}

/* In memory of exactly its size, for the sanitizer's sake. */
static int send(const char *format, const void *arguments, size_t size) {
    size_t head = strlen(format) / 8 * 8 + 8;
    char *message = calloc(1, head + size);
    memcpy(message, format, strlen(format) + 1);
    memcpy(message + head, arguments, size);
    int count = smm_print_message(false, message, head + size);
    free(message);
    return count;
}

START_TEST(the_output_ends_where_the_message_stops_making_sense) {
    static const char *const cases[][2] = {
        {"%d %d %d!", "65 2021161080 "},
        {"%s %s", "A "},
        {"%n%c!", "x!"},
        {"%*.*d!", ""},
        {"%c%", "A"},
        {"%c%y!", "A"},
        {"%99999999999d", ""},
        {"%hhx %hx", "41 7878"},
        {"%----+4d|", "+65 |"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        divert();
        int count = send(cases[i][0], "A\0\0\0\0\0\0\0xxxxxxxx", 16);
        ck_assert_str_eq(restore(), cases[i][1]);
        ck_assert_int_eq(count, (int)strlen(cases[i][1]));
    }
}
END_TEST

START_TEST(any_message_counts_what_it_prints) {
    static const char pieces[] = "%%%%%*.-0 hlzdxscpfn3";
    unsigned short seed[3] = {1};
    long total = 0;
    divert();
    for (int i = 0; i < 20000; i++) {
        char format[16] = "";
        uint64_t words[4];
        for (int at = nrand48(seed) % 15; at >= 0; at--)
            format[at] = pieces[nrand48(seed) % (sizeof pieces - 1)];
        for (int at = 0; at < COUNT(words); at++) /* small as a width, and perhaps with no end */
            words[at] = nrand48(seed) % 2 ? UINT64_MAX : (uint64_t)nrand48(seed) % 100;
        if (!strstr(format, "333"))
            total += send(format, words, nrand48(seed) % (sizeof words + 1));
    }
    fflush(stdout);
    long written = lseek(STDOUT_FILENO, 0, SEEK_END);
    restore();
    ck_assert(total > 0 && total == written);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_output_ends_where_the_message_stops_making_sense);
    tcase_add_test(tests, any_message_counts_what_it_prints);
}
