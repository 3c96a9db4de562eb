/* Matrix instructions' operands, and the cases that are saved of them. */
#include "debugging.h"

static const struct {
    const char *name;
    int products;
} targets[] = {{"gfx90a", 4}, {"gfx950", 6}, {"gfx1100", 3}, {"gfx1201", 2}};

/* Of the kernel `known`. */
static int entry_of(char operand, int row, int col) {
    int a = 16 * row + col;
    return operand == 'A' ? a : operand == 'B' ? 2 * (row == col) : operand == 'C' ? 1 : 2 * a + 1;
}

static void expect_known_matrices(void) {
    outcome ran = debug("./a.out", "break known; matrix; save known.txt 2,5");
    for (const char *operand = "ABCD"; *operand; operand++) {
        char heading[16];
        snprintf(heading, sizeof heading, "\n%c, 16 x 16 f", *operand);
        char *at = strchr(strstr(expect_words(ran, heading).out, heading), ':');
        for (int row = 0; row < 16; row++) {
            at = strchr(at + 1, ':') + 1;
            for (int col = 0; col < 16; col++)
                EXPECT(strtol(at, &at, 10) == entry_of(*operand, row, col),
                       "%c[%d][%d] is wrong in\n%.3000s", *operand, row, col, ran.out);
        }
    }
    expect_words(ran, "Saved D[2][5] = 75 (42960000) as known.txt:6.\n");
}

static void expect_saved_bits(int products) {
    FILE *commands = open_file("commands", "w");
    fputs("break matrix thread 19\n", commands);
    for (int i = 0; i < products; i++)
        fputs("continue\nsave my cases.txt\n", commands);
    fclose(commands);

    char counts[32];
    snprintf(counts, sizeof counts, "%d passed, 0 failed\n", products);
    SUCCEEDS("softmma debug ./a.out <commands && softmma debug ./a.out <commands");
    expect_output(shell("softmma replay 'my cases.txt'"), 0, counts);
    SUCCEEDS("softmma explain 'my cases.txt:6'");
    outcome got = SUCCEEDS("./a.out | sort"); /* the compiler orders the instructions */
    expect_output(
        shell("awk -F '|' 'NF > 3 { split($4, d, \" \"); print \"got \" d[1] }' my* | sort"), 0,
        got.out);
}

START_TEST(operands_and_cases_are_the_kernels_own) {
    BUILD("--offload-arch=%s \"$SOURCES/products.hip\"", targets[_i].name);
    expect_known_matrices();
    expect_saved_bits(targets[_i].products);

    write_text("precious", "text\n");
    outcome ran = debug("./a.out", "save precious; save no/such; save x 99,0; matrix Q");
    expect_words(expect_words(ran, "holds something else"), "No such file or directory");
    expect_words(expect_words(ran, "D is 16 x 16"), "\"Q\" is not understood");
    expect_output(shell("cat precious"), 0, "text\n");
}
END_TEST

void add_tests(TCase *tests) {
    prepare(tests);
    tcase_add_loop_test(tests, operands_and_cases_are_the_kernels_own, 0, COUNT(targets));
}
