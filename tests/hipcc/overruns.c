/* -fsanitize=address keeps each access inside its own shared variable. */
#include "shell.h"

#include <stdlib.h>

#define HIPCC "softmma-hipcc -Wall -Wextra -Werror -fsanitize=address "

enum { SKIPPED = 77 };

/* Each has a comment of its name on the line that must be reported. */
static const struct {
    const char *name, *deed, *variable;
    int elements;
} cases[] = {
    {"write", "writes", "middle", 8},    {"read", "reads", "middle", 8},
    {"call", "writes", "middle", 8},     {"chosen", "writes", "after", 8},
    {"outer", "writes", "outer", 5},     {"scalar", "writes", "count", 1},
    {"dynamic", "writes", "dynamic", 8}, {"atomic", "writes", "middle", 8},
    {"full", "writes", "low", 8192},     {"to_lds", "writes", "middle", 8},
};

static void expect_overrun(int i, int index) {
    char words[200];
    snprintf(words, sizeof words,
             "it %s 4 bytes at offset %d of the shared variable %s, which has %d", cases[i].deed,
             4 * index, cases[i].variable, 4 * cases[i].elements);
    outcome line = SUCCEEDS("printf overruns.hip:%%s: $(sed -n '/[*] %s [*]/=' "
                            "\"$SOURCES/overruns.hip\")",
                            cases[i].name);
    outcome ran = shell("./a.out %s %d", cases[i].name, index);
    expect_exit(expect_exit(ran, 0, words), 0, line.out);
    expect_output(ran, 0, "hipErrorIllegalAddress 0\n");
}

static void expect_no_word(const char *name, int last) {
    expect_output(shell("./a.out %s 0 %s %d 2>&1", name, name, last), 0,
                  "hipSuccess 6\nhipSuccess 6\n");
}

static const char *const levels[] = {"-O0 -g", "-O3 --offload-arch=gfx942,gfx1201"};

START_TEST(overruns_are_found_at_both_ends) {
    SUCCEEDS(HIPCC "%s \"$SOURCES/overruns.hip\"", levels[_i]);
    for (int i = 0; i < COUNT(cases); i++) {
        expect_no_word(cases[i].name, cases[i].elements - 1);
        expect_overrun(i, -1);
        expect_overrun(i, cases[i].elements);
    }
    expect_overrun(0, 12); /* the middle of another array */
    expect_no_word("narrow", 2);
    if (!strstr(levels[_i], "gfx1201")) return;

    setenv("SOFTMMA_ARCH", "gfx1201", 1);
    expect_no_word("call", 7);
    expect_overrun(0, 8);
    expect_overrun(1, -1);
    unsetenv("SOFTMMA_ARCH");
}
END_TEST

START_TEST(files_that_are_compiled_apart_share_their_variables) {
    write_text("tile.h", "#define DEVICE __attribute__((device))\n"
                         "DEVICE inline int *tile() { __attribute__((shared)) static int t[4]; "
                         "return t; }\nDEVICE int *same_tile();\n");
    write_text("tile.hip", "#include \"tile.h\"\nDEVICE int *same_tile() { return tile(); }\n");
    write_text("main.hip", "#include <hip/hip_runtime.h>\n#include \"tile.h\"\n"
                           "__global__ void k(int i) {\n"
                           "    if (tile() != same_tile()) abort();\n"
                           "    same_tile()[i] = 1;\n}\n"
                           "int main(int argc, char **) {\n"
                           "    k<<<1, 1>>>(argc + 2);\n    return !!hipDeviceSynchronize();\n}\n");
    SUCCEEDS(HIPCC "-fgpu-rdc -MD -c tile.hip && grep tile.h tile.d");
    SUCCEEDS(HIPCC "-fgpu-rdc main.hip tile.o && ./a.out");
    expect_exit(shell("./a.out past"), 1, "offset 16 of the shared variable t, which has 16");
}
END_TEST

START_TEST(other_outputs_are_marked_only_when_asked) {
    write_text("k.hip", "__attribute__((global)) void k(int i) {\n"
                        "    __attribute__((shared)) volatile int a[4]; a[i] = 0;\n}\n");
    const char *compile = HIPCC "-nogpuinc --genco --no-gpu-bundle-output k.hip -o k.co";
    expect_output(shell("%s -S && grep -c s_trap k.co", compile), 0, "1\n");
    expect_output(shell("%s -S -fno-sanitize=all && grep -c s_trap k.co", compile), 1, "0\n");
    write_text("k.hip", "oops");
    expect_exit(shell("%s", compile), 1, "k.hip:1:");
}
END_TEST

void add_tests(TCase *tests) {
    if (system("softmma-hipcc -dumpmachine >/dev/null")) exit(SKIPPED); /* NOLINT(*-processor) */
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, overruns_are_found_at_both_ends, 0, COUNT(levels));
    tcase_add_test(tests, files_that_are_compiled_apart_share_their_variables);
    tcase_add_test(tests, other_outputs_are_marked_only_when_asked);
}
