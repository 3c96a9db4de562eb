/* Files that do not say what they hold get the right result, or a refusal that says what to type.
 */
#include "shell.h"

static outcome multiply(const char *options) {
    return shell("softmma gemm %s -o d.npy", options);
}

static void expect_float(const char *options, float expected) {
    expect_exit(multiply(options), 0, "");
    expect_npy("d.npy", "<f4", "1, 1", &expected, sizeof expected);
}

static void expect_refusal(const char *options, const char *advice) {
    expect_exit(multiply(options), 2, advice);
}

/* 0x44 is 3 in OCP's e4m3, 1.5 in FNUZ's, 4 in e5m2 and 2 in its FNUZ form. */
START_TEST(an_architecture_says_nothing_of_raw_bytes) {
    write_npy("x.npy", "<V1", "1, 1", VALUES(uint8_t, 0x44));
    static const char *const guesses[] = {"mi300x --type fp8",
                                          "h100 --type FP8",
                                          "mi300x --type fp8 --bits",
                                          "h100 --type bf8",
                                          "h100 --type e5m2",
                                          "h100 --type i8",
                                          "h100 --type f16",
                                          "h100",
                                          "mi300x --instruction v_mfma_f32_16x16x32_fp8_fp8"};
    for (int i = 0; i < COUNT(guesses); i++) {
        expect_exit(shell("softmma gemm --arch %s x.npy x.npy -o d.npy", guesses[i]), 2,
                    "add --stored T");
        expect_exit(shell("softmma explain --arch %s x.npy x.npy", guesses[i]), 2,
                    "add --stored T");
    }
    expect_exit(shell("softmma compare --type fp8 x.npy x.npy"), 2, "add --stored T");
    expect_exit(multiply("--arch mi300x --type e4m3 x.npy x.npy"), 3, "--stored e4m3 --type fp8");
    expect_refusal("--arch mi300x --stored fp8 x.npy x.npy", "e4m3_fnuz");

    expect_float("--arch mi300x --stored e4m3 --type fp8 x.npy x.npy", 9);
    expect_float(
        "--arch mi300x --stored e4m3 --instruction v_mfma_f32_16x16x32_fp8_fp8 x.npy x.npy", 9);
    expect_float("--arch h100 --stored-a e4m3_fnuz --stored-b e5m2 --type f16 x.npy x.npy", 6);
    expect_float("--arch mi300x --type bf8 x.npy x.npy", 4);
    write_npy("x.npy", "|V1", "1, 1", VALUES(uint8_t, 0x44));
    expect_refusal("--arch mi300x --type bf8 x.npy x.npy", "add --stored T");
    expect_float("--arch h100 --type e5m2 x.npy x.npy", 16);
}
END_TEST

START_TEST(the_other_encoding_never_makes_a_nan) {
    write_npy("x.npy", "<V1", "1, 1", VALUES(uint8_t, 0x7e)); /* 448 */
    expect_refusal("--arch mi300x --stored e4m3 --type fp8 x.npy x.npy", "--saturate");
    expect_float("--arch mi300x --stored e4m3 --type fp8 --saturate x.npy x.npy", 240 * 240);
}
END_TEST

START_TEST(four_bits_are_one_to_a_byte) {
    write_npy("x.npy", "<V1", "1, 1", VALUES(uint8_t, 0x21));
    expect_refusal("--arch gfx1201 --type i4 x.npy x.npy", "more than 4 bits");
    write_npy("x.npy", "<V1", "1, 1", VALUES(uint8_t, 0xfd));
    expect_refusal("--arch gfx1201 --type u4 x.npy x.npy", "more than 4 bits");
    expect_exit(multiply("--arch gfx1201 --type i4 x.npy x.npy"), 0, "");
    expect_npy("d.npy", "<i4", "1, 1", VALUES(int32_t, 9));
}
END_TEST

START_TEST(bit_patterns_are_not_taken_for_numbers) {
    write_npy("x.npy", _i ? "<u2" : "<i2", "1, 1", VALUES(uint16_t, 0x4000)); /* 2 in both types */
    static const char *const types[] = {
        "",           "--bits",     "--type bf16",
        "--type f16", "--type f32", "--instruction v_mfma_f32_16x16x16_bf16"};
    for (int i = 0; i < COUNT(types); i++)
        expect_exit(shell("softmma gemm --arch mi300x %s x.npy x.npy -o d.npy", types[i]), 2,
                    "with --stored T, such as bf16 or f16");
    expect_float("--arch mi300x --stored bf16 x.npy x.npy", 4);
    expect_float("--arch mi300x --bits --type f16 x.npy x.npy", 4);
    expect_float("--arch mi300x --values --type bf16 x.npy x.npy", 0x1p28F);
    expect_refusal("--arch mi300x --values --bits --type bf16 x.npy x.npy", "not both");
    write_npy("half.npy", "<f2", "1, 1", VALUES(uint16_t, 0x4200)); /* 3 */
    expect_refusal("--arch mi300x --stored bf16 --type f32 x.npy half.npy", "holds f16, not bf16");
    expect_float("--arch mi300x --stored-a bf16 --type f32 x.npy half.npy", 6);

    write_npy("x.npy", _i ? "|u1" : "|i1", "1, 1", VALUES(uint8_t, 0x39)); /* 1.125 */
    expect_refusal("--arch h100 --type fp8 x.npy x.npy", "look like bit patterns");
    expect_float("--arch h100 --stored e4m3 x.npy x.npy", 1.125F * 1.125F);
}
END_TEST

START_TEST(an_architecture_says_nothing_of_bit_patterns) {
    write_npy("x.npy", "|u1", "1, 1", VALUES(uint8_t, 0x44));
    expect_refusal("--arch mi300x --bits --type fp8 x.npy x.npy", "--stored T");
    expect_refusal("--arch mi300x --bits --instruction v_mfma_f32_16x16x32_fp8_fp8 x.npy x.npy",
                   "--stored T");
    expect_float("--arch mi300x --bits --type e4m3_fnuz x.npy x.npy", 2.25F);
    expect_float("--arch mi300x --stored e4m3 --type fp8 x.npy x.npy", 9);
}
END_TEST

START_TEST(other_disguises_are_seen_through) {
    write_npy("x.npy", "<V1", "1, 1", VALUES(uint8_t, 0x80)); /* OCP's -0 */
    expect_refusal("--arch mi300x --type e4m3_fnuz x.npy x.npy", "numbers as e4m3");
    write_npy("x.npy", "<i2", "1, 1", VALUES(uint16_t, 0x1400)); /* 2^-10 in f16 */
    expect_refusal("--arch mi300x --type f32 x.npy x.npy", "look like bit patterns");
    write_npy("x.npy", "|u1", "1, 1", VALUES(uint8_t, 0x42)); /* two of fp4 */
    expect_refusal("--arch b200 --type fp4 x.npy x.npy", "look like bit patterns");
}
END_TEST

START_TEST(what_a_type_loses_is_told) {
    write_npy("tiny.npy", "<f4", "1, 1", VALUES(float, 1e-4F));
    write_npy("x.npy", "<f4", "1, 1", VALUES(float, 200));
    expect_exit(multiply("--arch mi300x --type fp8 tiny.npy x.npy"), 0, "1 of them became zero");
    expect_exit(multiply("--arch mi300x --type i8 x.npy x.npy"), 0,
                "overflowed to the type's limit");
    expect_exit(multiply("--arch mi300x --output-type e4m3 x.npy x.npy"), 0,
                "1 outputs are infinite, NaN");
    expect_refusal("--arch h100 --type f16 --accumulator f16 --alpha 1e-8 x.npy x.npy",
                   "beyond f16's range");
    outcome ran =
        expect_exit(shell("softmma compare --arch mi300x --type fp8 --json tiny.npy x.npy"), 0,
                    "1 inputs became zero");
    expect_words(ran, "\"correctly_rounded\": 0,");
}
END_TEST

START_TEST(small_integers_are_numbers) {
    write_npy("x.npy", "<i2", "1, 1", VALUES(int16_t, -1000));
    expect_float("--arch mi300x --type f16 x.npy x.npy", 1e6F);
    expect_float("--arch mi300x --type bf16 x.npy x.npy", 1e6F);
    write_npy("x.npy", "<i4", "1, 1", VALUES(int32_t, 16384));
    expect_float("--arch mi300x --type f32 x.npy x.npy", 0x1p28F);
}
END_TEST

START_TEST(c_and_d_are_not_guessed_either) {
    write_npy("x.npy", "<V2", "1, 1", VALUES(uint16_t, 0x4000));
    write_npy("four.npy", "<i2", "1, 1", VALUES(uint16_t, 0x4080));
    write_npy("raw.npy", "<V1", "1, 1", VALUES(uint8_t, 0x48)); /* 4 in OCP's e4m3 */
    expect_refusal("--arch mi300x x.npy x.npy four.npy", "--stored-c T");
    expect_refusal("--arch mi300x --bits x.npy x.npy four.npy", "--stored-c T");
    expect_refusal("--arch mi300x x.npy x.npy raw.npy", "--stored-c T");
    expect_exit(shell("softmma compare x.npy x.npy four.npy"), 2, "--stored-c T");
    expect_float("--arch mi300x --stored-c bf16 x.npy x.npy four.npy", 8);
    expect_float("--arch mi300x --stored-c e4m3 x.npy x.npy raw.npy", 8);
    SUCCEEDS("eval \"$(softmma compare --stored-c bf16 x.npy x.npy four.npy | grep 'softmma "
             "explain')\"");

    const char *identify = "softmma identify --arch mi300x x.npy x.npy";
    expect_exit(shell("%s four.npy --output-type bf16", identify), 2, "--bits --output-type T");
    expect_exit(shell("%s raw.npy --output-type fp8", identify), 2, "--output-type T");
    SUCCEEDS("%s four.npy --bits --output-type bf16", identify);
}
END_TEST

START_TEST(nor_are_scales) {
    write_npy("x.npy", "<f4", "1, 1", VALUES(float, 1));
    const char *scaled = "--arch gfx950 --type fp4 --scale-a s.npy x.npy x.npy";
    write_npy("s.npy", "|u1", "1, 1", VALUES(uint8_t, 4));
    expect_refusal(scaled, "no scale in s.npy is over 2^-123");
    expect_float("--values --arch gfx950 --type fp4 --scale-a s.npy x.npy x.npy", 4);
    expect_float("--bits --arch gfx950 --type fp4 --scale-a s.npy x.npy x.npy", 0x1p-123F);
    write_npy("s.npy", "|b1", "1, 1", VALUES(uint8_t, 1));
    expect_float(scaled, 1);
    write_npy("s.npy", "<V1", "1, 1", VALUES(uint8_t, 129));
    expect_float(scaled, 4);
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, an_architecture_says_nothing_of_raw_bytes);
    tcase_add_test(tests, the_other_encoding_never_makes_a_nan);
    tcase_add_test(tests, four_bits_are_one_to_a_byte);
    tcase_add_loop_test(tests, bit_patterns_are_not_taken_for_numbers, 0, 2);
    tcase_add_test(tests, an_architecture_says_nothing_of_bit_patterns);
    tcase_add_test(tests, other_disguises_are_seen_through);
    tcase_add_test(tests, what_a_type_loses_is_told);
    tcase_add_test(tests, small_integers_are_numbers);
    tcase_add_test(tests, c_and_d_are_not_guessed_either);
    tcase_add_test(tests, nor_are_scales);
}
