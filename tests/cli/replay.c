/* softmma replay, and vector files as people write them. */
#include "shell.h"

#define HEADER "arch gfx942\ninstruction v_mfma_f32_32x32x2_f32\n"
#define INPUTS "3f800000 40000000 | 40400000 40800000 | 3f800000" /* 1 * 3 + 2 * 4 + 1 */
#define CASE INPUTS " | 41400000\n"
#define SPARSE "arch sm_90\ninstruction mma.sp.m16n8k16.f32.f16.f16.f32\n"
#define TWELVE " 0 0 0 0 0 0 0 0 0 0 0 0"

START_TEST(the_samples_pass) {
    outcome count = SUCCEEDS("echo $(cat \"$VECTORS\"/*/*.txt | grep -c '^[0-9a-f]* .*|') "
                             "passed, 0 failed");
    expect_output(shell("softmma replay --backend reference \"$VECTORS\""), 0, count.out);
    for (size_t i = 0; softmma_cpu_kernel(i); i++)
        expect_output(shell("softmma replay --kernel %s \"$VECTORS\"", softmma_cpu_kernel(i)), 0,
                      count.out);
}
END_TEST

START_TEST(a_failure_shows_its_line_and_both_patterns) {
    write_text("v.txt", HEADER CASE INPUTS " | 41400001\n" INPUTS " | nan\n");
    expect_output(shell("softmma replay v.txt"), 1,
                  "v.txt:4: expected 41400001 (12.00000095), got 41400000 (12)\n"
                  "v.txt:5: expected nan, got 41400000 (12)\n"
                  "1 passed, 2 failed\n");
}
END_TEST

START_TEST(lines_keep_their_numbers_across_batches) {
    write_text("head", HEADER);
    write_text("wrong", INPUTS " | 0\n");
    expect_output(shell("yes '" INPUTS " | 41400000' | head -n 2500 | cat head - wrong | "
                        "softmma replay -"),
                  1, "-:2503: expected 00000000 (0), got 41400000 (12)\n2500 passed, 1 failed\n");
}
END_TEST

/* Each turns the clean file into another spelling of it. */
static const char *const respellings[] = {
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "{ printf '\\357\\273\\277'; cat; }",
    "tr ' ' '\\t'",
    "tr a-z A-Z",
    "sed -E '/[|]/s/([0-9a-f]{8})/0x\\1/g'",
    "sed G",
    "head -c -1",
    "sed 's/ | /|/g'",
    "sed 's/.*/  &  # a | comment/'",
    "sed 's/gfx942/MI300X/'",
};

START_TEST(respellings_give_the_same_result) {
    write_text("clean", HEADER "origin model\n" CASE "7f800000 0 | 0 0 | 0 | nan\n" CASE);
    expect_output(shell("%s <clean >v.txt && softmma replay v.txt", respellings[_i]), 0,
                  "3 passed, 0 failed\n");
}
END_TEST

static const struct {
    const char *text, *words;
} bad_files[] = {
    {"", "no cases"},
    {HEADER "# nothing\n", "no cases"},
    {CASE, "v.txt:1: a case needs an 'arch'"},
    {"arch gfx942\n" CASE, "v.txt:2: a case needs an 'instruction'"},
    {"\narch gfx9\n", "v.txt:2: unknown architecture"},
    {"arch gfx942\ninstruction v_add\n" CASE, "v.txt:2: gfx942 has no instruction"},
    {HEADER "modifiers fast\n" CASE, "v.txt:3: unknown modifier 'fast'"},
    {HEADER "modifiers blgp\n" CASE, "v.txt:3: unknown modifier"},
    {HEADER "modifiers blgp=4294967296\n" CASE, "v.txt:3: unknown modifier"},
    {HEADER "modifiers clamp\n" CASE, "v.txt:3: v_mfma_f32_32x32x2_f32 on gfx942: it takes no"},
    {HEADER "origin guess\n" CASE, "v.txt:3: the origin"},
    {HEADER CASE "3f800000 4000", "v.txt:4: '3f800000' begins neither"},
    {HEADER "0 | 0 0 | 0 | 0\n", "v.txt:3: A has 1 value, but"},
    {HEADER "0 0 | 0 0 0 | 0 | 0\n", "v.txt:3: B has 3 values"},
    {HEADER INPUTS "\n", "v.txt:3: d has 0 values"},
    {HEADER "0 1.5 | 0 0 | 0 | 0\n", "'1.5' in A is not a hexadecimal"},
    {HEADER "0 -1 | 0 0 | 0 | 0\n", "'-1' in A is not a hexadecimal"},
    {HEADER "0 0x | 0 0 | 0 | 0\n", "'0x' in A is not a hexadecimal"},
    {HEADER "0 0 | 0 0 | nan | 0\n", "'nan' in c is not a hexadecimal"},
    {HEADER "0 0 | 0 0 | 100000000 | 0\n", "does not fit the 32 bits of c"},
    {HEADER "0 0 | 0 0 | 0 | 10000000000000000\n", "does not fit the 32 bits of d"},
    {HEADER "0 0 | 0 0 | 0 | 0 | index 0\n", "takes no field 'index'"},
    {"arch gfx908\ninstruction v_mfma_i32_4x4x4i8\n0 0 0 0 | 0 0 0 0 | 0 | nan", "gives integers"},
    {SPARSE "1 1 0 0" TWELVE " | 0 0 0 0" TWELVE " | 0 | 0\n"
            "1 1 1 0" TWELVE " | 0 0 0 0" TWELVE " | 0 | 0\n",
     "v.txt:4: A is not 2:4 sparse"},
    {SPARSE "0 0 0 0" TWELVE " | 0 0 0 0" TWELVE " | 0 | 0 | index 1 0 0 1 0 1 0 1\n",
     "v.txt:3: the indices"},
};

START_TEST(bad_files_are_refused) {
    write_text("v.txt", bad_files[_i].text);
    expect_output(expect_exit(shell("softmma replay v.txt"), 2, bad_files[_i].words), 2, "");
}
END_TEST

START_TEST(other_data_is_refused_at_once) {
    expect_exit(shell("softmma replay absent.txt"), 2, "cannot read absent.txt");
    expect_exit(shell("softmma replay \"$VECTORS\"/gemm/a.npy"), 2, "binary");
    expect_exit(shell("yes 0 | tr '\\n' ' ' | softmma replay -"), 2, "limit of 65536 bytes");
}
END_TEST

START_TEST(folders_give_their_text_files) {
    write_text("v", HEADER CASE);
    SUCCEEDS("mkdir -p f/g empty && cp v f/a.txt && cp v f/g/B.TXT && cp v f/c.dat && "
             "echo junk | tee f/d.npy >f/.e.txt && ln -s .. f/g/loop");
    expect_exit(expect_output(shell("softmma replay f/ v"), 0, "3 passed, 0 failed\n"), 0,
                "leaving out f/c.dat");
    expect_exit(shell("softmma replay empty"), 2, "no cases");
}
END_TEST

START_TEST(assumed_arithmetic_warns_or_is_refused) {
    const char *file = "\"$VECTORS\"/model/modifiers.txt";
    expect_exit(shell("softmma replay %s", file), 0, "on gfx950 is assumed");
    expect_exit(shell("softmma replay --strict %s", file), 3, "strict");
    write_text("v.txt", HEADER "modifiers fp16_ovfl\n" CASE);
    expect_exit(shell("softmma replay v.txt"), 0, "assumed with these options");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, the_samples_pass);
    tcase_add_test(tests, a_failure_shows_its_line_and_both_patterns);
    tcase_add_test(tests, lines_keep_their_numbers_across_batches);
    tcase_add_loop_test(tests, respellings_give_the_same_result, 0, COUNT(respellings));
    tcase_add_loop_test(tests, bad_files_are_refused, 0, COUNT(bad_files));
    tcase_add_test(tests, other_data_is_refused_at_once);
    tcase_add_test(tests, folders_give_their_text_files);
    tcase_add_test(tests, assumed_arithmetic_warns_or_is_refused);
}
