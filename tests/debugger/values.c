/* The debugger prints what the kernel itself does. */
#include "debugging.h"

static const char *const builds[] = {
    "-g --offload-arch=gfx942",
    "-g -O0 --offload-arch=gfx90a", /* whose scratch is a buffer */
    "-g -O0 --offload-arch=gfx1100 -fsanitize=address",
    "-g -O0 --offload-arch=gfx1201 -mwavefrontsize64",
};

/* Turns each "PLACE|EXPRESSION = VALUE" into commands, and the line that they should print. */
static int write_script(char *said) {
    FILE *commands = open_file("commands", "w"), *expected = open_file("expected", "w");
    const char *place = "";
    int count = 0;
    for (char *rest, *line = strtok_r(said, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        char *statement = strchr(line, '|');
        EXPECT(statement && strstr(statement, " = "), "the program said: %s", line);
        *statement++ = '\0';
        if (strcmp(line, place) != 0) {
            outcome found =
                SUCCEEDS("sed -n '/[*] %s [*]/=' \"$SOURCES/values.hip\"", place = line);
            fprintf(commands, "tbreak values.hip:%ld block 0,1 thread 21,2\ncontinue\n",
                    strtol(found.out, NULL, 10));
        }
        fprintf(commands, "print %.*s\n", (int)(strstr(statement, " = ") - statement), statement);
        fprintf(expected, "%s\n", statement);
        count++;
    }
    fclose(commands), fclose(expected);
    return count;
}

static const struct {
    const char *command, *answer;
} slips[] = {
    {"print *(int *)0", "<the kernel has no memory at 0>"},
    {"print in[1 << 28]", "<the kernel has no memory at 0x"},
    {"print in[198]@3", ", <the kernel has no memory at 0x"},
    {"print first[-100000]", "<the kernel has no memory at"},
    {"print local[1 << 20]", "<the kernel has no memory at"},
    {"print *(long *)in[0]@1000000000000", "{<the kernel has no memory at 0>, ...}"},
    {"print i / (t - t)", "it divides by zero"},
    {"print 0 && *(int *)0", "= false"},
    {"print nobody", "there is no nobody here"},
    {"print shape.nothing", "there is no member nothing"},
    {"print shape + 1", "a number is wanted"},
    {"print i = 3", "the debugger changes nothing"},
    {"print (i", ") is wanted at the end"},
    {"print shape.area(1)", "functions cannot be called"},
    {"print $v255", "the kernel has no v255"},
    {"print/q i", "the formats are"},
    {"print word", "\"word\"\n"},
    {"print/x given", "{x = 0x3fa00000, y = 0xfffffffc}"},
    {"whatis &shape.sides[0][0]", "type = short *"},
    {"whatis shape.sides", "type = short[2][3]"},
    {"i ar", "given = {x = 1.25, y = -4}\nsmall = 200\n"},
};

static void expect_answers_to_slips(void) {
    outcome line = SUCCEEDS("sed -n '/[*] kernel [*]/=' \"$SOURCES/values.hip\"");
    for (int i = 0; i < COUNT(slips); i++)
        expect_words(SUCCEEDS("softmma debug -b %ld -ex '%s' -ex quit ./a.out",
                              strtol(line.out, NULL, 10), slips[i].command),
                     slips[i].answer);
}

START_TEST(values_are_the_kernels_own) {
    BUILD("%s \"$SOURCES/values.hip\"", builds[_i]);
    ck_assert_int_eq(write_script((char *)SUCCEEDS("./a.out say").out), 51);
    SUCCEEDS(
        "softmma debug ./a.out <commands 2>&1 | grep -v '^Kernels\\|^Breakpoint\\|^[0-9]*  ' | "
        "diff expected - >&2");
    if (_i == 0) expect_answers_to_slips();
}
END_TEST

void add_tests(TCase *tests) {
    prepare(tests);
    tcase_add_loop_test(tests, values_are_the_kernels_own, 0, COUNT(builds));
}
