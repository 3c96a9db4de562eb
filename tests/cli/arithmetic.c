/* softmma arithmetic, and --arithmetic in the other commands. */
#include "shell.h"

/* a.npy by b.npy is 1 + 2^-10 + 2^-20, of which short.txt loses the last. */
static const float WHOLE = 1 + 0x1p-10F + 0x1p-20F, CUT = 1 + 0x1p-10F;

static void write_inputs(void) {
    write_npy("a.npy", "<f2", "1, 3", VALUES(uint16_t, 0x3c00, 0x2800, 0x1400));
    write_npy("b.npy", "<f2", "3, 1", VALUES(uint16_t, 0x3c00, 0x2800, 0x1400));
    write_text("short.txt", "arithmetic short\nrule aligned\na f16\nb f16\nd f32\ngroup 4\n"
                            "product-bits 19\nrounding toward-zero\n");
}

static outcome expect_float(const char *options, float expected) {
    outcome ran = SUCCEEDS("softmma gemm %s -o d.npy", options);
    expect_npy("d.npy", "<f4", "1, 1", &expected, sizeof expected);
    return ran;
}

START_TEST(gemm_follows_the_file) {
    write_inputs();
    expect_exit(expect_float("--arithmetic short.txt a.npy b.npy", CUT), 0,
                "on the arithmetic short, kernel");
    expect_float("--arithmetic - --strict a.npy b.npy <short.txt", CUT);
    SUCCEEDS("sed s/19/20/ short.txt | sed s/short/longer/ | cat short.txt - >both.txt");
    expect_float("--arithmetic both.txt a.npy b.npy", CUT);
    expect_float("--arithmetic both.txt --instruction longer a.npy b.npy", WHOLE);
    expect_float("--arithmetic both.txt --instruction v_mfma_f32_16x16x16_f16 a.npy b.npy", CUT);
}
END_TEST

START_TEST(an_instruction_lends_its_length) {
    write_inputs();
    SUCCEEDS(
        "softmma arithmetic --arch h100 --type f16 | sed 's/^arithmetic.*/arithmetic x/' >x.txt");
    SUCCEEDS("for where in --arch=h100 --arithmetic=x.txt; do softmma gemm $where --instruction "
             "mma.m16n8k8.f32.f16.f16.f32 $VECTORS/gemm/a.npy $VECTORS/gemm/b.npy -o ./$where.npy; "
             "done; cmp ./--arch*.npy ./--arith*.npy");
}
END_TEST

START_TEST(joined_files_are_read_and_none_of_them_is_lost) {
    write_inputs();
    SUCCEEDS("mark() { printf '\\357\\273\\277'; }; sed s/19/20/ short.txt >edited.txt;"
             "(mark; cat short.txt; mark; sed s/short/longer/ edited.txt) >both.txt");
    expect_float("--arithmetic both.txt --instruction longer a.npy b.npy", WHOLE);
    expect_exit(
        shell("cat short.txt edited.txt | softmma gemm --arithmetic - a.npy b.npy -o d.npy"), 2,
        ":9: line 1 has another short for f16 by f16");
}
END_TEST

START_TEST(a_sole_format_goes_without_saying_but_rounds_nothing) {
    write_inputs();
    write_npy("x.npy", "<f4", "1, 1", VALUES(float, 3));
    expect_float("--arithmetic short.txt x.npy x.npy", 9);
    write_npy("x.npy", "<f4", "1, 1", VALUES(float, 1 + 0x1p-12F));
    expect_exit(shell("softmma gemm --arithmetic short.txt x.npy x.npy -o d.npy"), 2, "--type");
    expect_exit(shell("softmma compare --arithmetic short.txt x.npy x.npy"), 2, "--type");
}
END_TEST

static const struct {
    const char *command;
    int status;
    const char *words;
} refusals[] = {
    {"gemm --arch h100 --arithmetic short.txt a.npy b.npy -o d.npy", 2, "not both"},
    {"gemm --arithmetic short.txt --type bf16 a.npy b.npy -o d.npy", 3,
     "short.txt has no arithmetic for bf16 by bf16; it has f16 by f16 into f32"},
    {"gemm --arithmetic short.txt --type fp8 a.npy b.npy -o d.npy", 3, "no arithmetic for fp8"},
    {"gemm --arithmetic short.txt --instruction shrot a.npy b.npy -o d.npy", 2, "'shrot'"},
    {"gemm --arithmetic short.txt --instruction v_mfma_f32_16x16x16_bf16 a.npy b.npy -o d.npy", 2,
     "multiplies bf16 and bf16"},
    {"gemm --arithmetic short.txt --k-order rocwmma-2 a.npy b.npy -o d.npy", 2, "need --arch"},
    {"gemm --arithmetic short.txt a.npy b.npy -o short.txt", 2, "same file as the input"},
    {"gemm --arch h100 a.npy b.npy -o short.txt", 2, "is an arithmetic file"},
    {"compare --arithmetic short.txt a.npy b.npy --html short.txt", 2, "short.txt"},
    {"gemm --arch h100 --alpha 1e39 a.npy b.npy -o d.npy", 2, "beyond f32's range"},
    {"gemm --arch h100 --alpha 1e999 a.npy b.npy -o d.npy", 2, "beyond f64's range"},
    {"explain --arch h100 --accumulator f16 --beta -7e4 a.npy b.npy a.npy", 2, "beyond f16's"},
    {"arithmetic", 2, "--arch"},
    {"arithmetic --arch h100 --type-a fp8", 2, "--type-b"},
    {"arithmetic --arch h100 --type f32", 3, "sm_90 has no product"},
    {"arithmetic --arch gfx942 --type f16 --accumulator f16", 3, "a conversion around"},
    {"arithmetic --arch h100 -o a.npy", 2, "would destroy it"},
    {"layout --arch h100 wgmma.m64n8k32.f32.e4m3.e4m3 --operand A", 3, "wgmma.m64n8k32.f32.e4m3"},
};

START_TEST(mistakes_are_refused_and_lose_nothing) {
    write_inputs();
    const char *before = SUCCEEDS("cksum *").out;
    expect_exit(shell("softmma %s", refusals[_i].command), refusals[_i].status, refusals[_i].words);
    expect_output(shell("cksum *"), 0, before);
}
END_TEST

static const struct {
    const char *making, *words;
} bad_files[] = {
    {"sed s/19/many/ short.txt >bad", "bad:7: product-bits must be a whole number"},
    {": >bad", "bad:1: there is no arithmetic"},
    {"{ cat short.txt; printf '\\0saturate yes'; } >bad", "bad:9: this is binary or UTF-16"},
    {"printf '\\377\\376a\\0r\\0' >bad", "bad:1: this is binary or UTF-16"},
    {"yes '#' | head -c 3000000 >bad", "bad:524289: an arithmetic file is at most 1 MiB"},
    {"mkdir bad", "bad:1: this is a folder"},
    {"cp a.npy bad", "bad:1: this is a .npy file"},
};

START_TEST(a_bad_file_gets_its_line_and_the_cause) {
    write_inputs();
    SUCCEEDS("%s", bad_files[_i].making);
    const char *commands[] = {"gemm a.npy b.npy -o d.npy", "explain a.npy b.npy",
                              "compare a.npy b.npy", "replay \"$VECTORS\"/silicon"};
    for (int i = 0; i < COUNT(commands); i++)
        expect_exit(shell("softmma %s --arithmetic bad", commands[i]), 2, bad_files[_i].words);
}
END_TEST

START_TEST(a_printed_architecture_replays_its_vectors_without_their_arch_line) {
    const char *archs[] = {"gfx908", "gfx90a", "gfx942", "gfx1100", "gfx1201", "sm_90"};
    for (int i = 0; i < COUNT(archs); i++) {
        SUCCEEDS("cat \"$VECTORS\"/*/%s*.txt >cases", archs[i]);
        expect_output(shell("softmma arithmetic --arch %s -o card.txt && grep -v ^arch cases | "
                            "softmma replay --arithmetic card.txt -",
                            archs[i]),
                      0, SUCCEEDS("softmma replay cases").out);
    }
    expect_exit(shell("softmma arithmetic --arch a100 --type f16 | "
                      "softmma replay --arithmetic - \"$VECTORS\"/silicon/sm_90_integer.txt"),
                3, "it has f16 by f16 into f32");
}
END_TEST

/* tests/python has the dense instructions. */
START_TEST(every_printed_sparse_instruction_gives_its_bits) {
    const softmma_arch *arch;
    for (size_t a = 0; (arch = softmma_arch_at(a)); a++) {
        SUCCEEDS("softmma arithmetic --arch %s -o card.txt", arch->name);
        for (size_t i = 0; i < arch->instruction_count; i++) {
            const softmma_instruction *x = arch->instructions[i];
            if (!(x->modifiers & SOFTMMA_HAS_INDEX)) continue;
            SUCCEEDS("run() { softmma gemm --type-a %s --type-b %s --accumulator %s --prune strip "
                     "\"$VECTORS\"/gemm/a.npy \"$VECTORS\"/gemm/b.npy \"$@\"; }; "
                     "for named in '' --instruction=%s; do run --arch %s $named -o own.npy && "
                     "run --arithmetic card.txt $named -o d.npy && cmp own.npy d.npy || exit; done",
                     softmma_format_describe(x->a)->name, softmma_format_describe(x->b)->name,
                     softmma_format_describe(x->d)->name, x->name, arch->name);
        }
    }
}
END_TEST

START_TEST(a_printed_arithmetic_says_where_it_is_from) {
    outcome printed = SUCCEEDS("softmma arithmetic --arch h100 --type fp8");
    expect_words(printed, "# wgmma.m64n8k32.f32.e4m3.e4m3 on sm_90");
    expect_words(printed, "# Evidence: measured\narithmetic wgmma.m64n8k32.f32.e4m3.e4m3\n");
    expect_words(SUCCEEDS("softmma arithmetic --arch gfx950 --type f16"),
                 "# Evidence: assumed; the rule is gfx942's\n");
}
END_TEST

START_TEST(the_analyses_name_it_and_claim_no_evidence) {
    write_inputs();
    expect_words(SUCCEEDS("softmma explain --arithmetic short.txt a.npy b.npy"),
                 "D[0,0] by the arithmetic short\n");
    write_text("case", "instruction mma.m8n8k4.f32.f16.f16.f32\n"
                       "3c00 2800 1400 0 | 3c00 2800 1400 0 | 0 | 3f802008\n");
    outcome ran = expect_exit(shell("softmma explain --json --arithmetic short.txt case:2"), 1, "");
    expect_words(ran, "\"arithmetic\": \"short\",\n  \"evidence\": null");
    expect_words(ran, "\"result_bits\": \"0x3f802000\"");

    SUCCEEDS("sed s/19/9/ short.txt >\"it's <1>\"");
    ran = SUCCEEDS("softmma compare --arch h100 --arithmetic short.txt --arithmetic \"it's <1>\" "
                   "a.npy b.npy --html page.html | tee report");
    expect_words(ran, "\nshort#2 is the arithmetic in it's <1>.\n");
    expect_words(SUCCEEDS("tail -n 1 report | sh"), "result    1  ");
    expect_exit(shell("grep '<1>' page.html"), 1, "");
}
END_TEST

START_TEST(warnings_say_what_is_assumed) {
    write_inputs();
    expect_exit(shell("softmma gemm --arch gfx1200 a.npy b.npy -o d.npy"), 0, "rule is gfx1201's");
    expect_exit(shell("softmma gemm --arch gfx950 --type fp8 a.npy b.npy -o d.npy"), 0,
                "a fit to a few reports, which gives the size of the error and not the last bit");
    expect_words(SUCCEEDS("softmma compare --arch gfx950 a.npy b.npy"),
                 "gfx950 is assumed: the rule is gfx942's.");
    expect_words(SUCCEEDS("softmma list --arch gfx950"), "(as gfx942)");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, gemm_follows_the_file);
    tcase_add_test(tests, an_instruction_lends_its_length);
    tcase_add_test(tests, joined_files_are_read_and_none_of_them_is_lost);
    tcase_add_test(tests, a_sole_format_goes_without_saying_but_rounds_nothing);
    tcase_add_loop_test(tests, mistakes_are_refused_and_lose_nothing, 0, COUNT(refusals));
    tcase_add_loop_test(tests, a_bad_file_gets_its_line_and_the_cause, 0, COUNT(bad_files));
    tcase_add_test(tests, a_printed_architecture_replays_its_vectors_without_their_arch_line);
    tcase_add_test(tests, every_printed_sparse_instruction_gives_its_bits);
    tcase_add_test(tests, a_printed_arithmetic_says_where_it_is_from);
    tcase_add_test(tests, the_analyses_name_it_and_claim_no_evidence);
    tcase_add_test(tests, warnings_say_what_is_assumed);
}
