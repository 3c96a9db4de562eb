/* The command table, options, list, demo and the example. */
#include "shell.h"

START_TEST(every_command_has_help) {
    expect_exit(shell("softmma"), 2, "Commands:");
    expect_exit(shell("softmma multiply"), 2, "unknown command 'multiply'");
    SUCCEEDS("softmma --version | grep '^softmma %s$'", softmma_version());
    SUCCEEDS("softmma help gemm | grep -e --alpha");
    outcome helped = SUCCEEDS("for c in $(softmma --help | awk '/^  [a-z]/ { print $1 }'); do"
                              "  softmma $c --help | grep \"^Usage: softmma $c\" || exit; done");
    ck_assert(strstr(helped.out, "softmma replay"));
}
END_TEST

static const struct {
    const char *arguments, *words;
} slips[] = {
    {"list --arch", "--arch needs a value"},
    {"list --ar gfx942", "unknown option '--ar'"},
    {"list --arch gfx1", "unknown architecture 'gfx1'"},
    {"list --json=yes", "--json takes no value"},
    {"list gfx942", "too many arguments"},
    {"replay", "too few arguments"},
    {"replay --backend gpu x", "unknown backend 'gpu'"},
    {"replay --threads 0 x", "from 1 to 1024, not '0'"},
    {"replay --threads 2x x", "not '2x'"},
    {"replay --threads 99999999999999999999 x", "from 1 to 1024"},
    {"replay -- --strict", "cannot read --strict"},
    {"gemm --alpha 1,5 a b", "--alpha takes a number"},
    {"gemm --prune all a b", "one of strip|tile"},
    {"gemm a b -o d", "--arch"},
    {"gemm --arch gfx942 a b", "-o"},
    {"gemm --arch gfx942 --type f17 a b -o d", "unknown format 'f17'"},
    {"gemm --arch gfx942 --beta 2 a b -o d", "--beta needs a C"},
};

START_TEST(slips_are_named) {
    expect_output(expect_exit(shell("softmma %s", slips[_i].arguments), 2, slips[_i].words), 2, "");
}
END_TEST

START_TEST(list_shows_one_architecture) {
    expect_output(shell("softmma list --arch=MI300X | grep ' v_mfma_f32_16x16x16_f16' | xargs | "
                        "cut -d ' ' -f 1-9"),
                  0, "v_mfma_f32_16x16x16_f16 16 16 16 1 f16 f16 f32 measured\n");
    expect_output(shell("softmma list --arch a100 --json | grep '\"arch\"' | uniq"), 0,
                  "    \"arch\": \"sm_80\",\n");
}
END_TEST

START_TEST(demo_shows_every_architecture) {
    outcome shown = SUCCEEDS("softmma demo");
    for (size_t i = 0; softmma_arch_at(i); i++)
        ck_assert(strstr(shown.out, softmma_arch_at(i)->name));
    write_text("shown", shown.out);
    expect_output(shell("awk '/ ms$/ && !($7 > 0 && $7 < 1e-3)' shown"), 0, "");
}
END_TEST

/* 32 times the sum of 47 + k over 64 k. */
START_TEST(the_example_multiplies) {
    expect_output(shell("\"$TILED_GEMM\""), 0, "v_mfma_f32_16x16x16_f16: D[47][31] = 160768\n");
    expect_output(shell("\"$TILED_GEMM\" h100"), 0,
                  "mma.m16n8k16.f32.f16.f16.f32: D[47][31] = 160768\n");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, every_command_has_help);
    tcase_add_loop_test(tests, slips_are_named, 0, COUNT(slips));
    tcase_add_test(tests, list_shows_one_architecture);
    tcase_add_test(tests, demo_shows_every_architecture);
    tcase_add_test(tests, the_example_multiplies);
}
