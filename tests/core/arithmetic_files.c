/* The text of arithmetic files. */
#include "drawn.h"

enum { TEXT_BYTES = 16384, MOST = 32 };

#define HEAD "arithmetic mine\nrule aligned\na f16\nb f16\nd f32\n"
#define SMALL HEAD "group 8\nproduct-bits 24\nrounding toward-zero\n"

static softmma_arithmetic parse_one(const char *text) {
    softmma_arithmetic x = {.size = sizeof x};
    size_t count;
    OK(softmma_arithmetic_parse(&x, 1, &count, text));
    ck_assert_uint_eq(count, 1);
    OK(softmma_arithmetic_check(&x));
    return x;
}

START_TEST(any_arithmetic_reads_back) {
    rng r = {1};
    for (int i = 0; i < 2000; i++) {
        softmma_arithmetic x = i % 2 ? draw_arithmetic(&r) : draw_neighbour(&r);
        strncpy(x.name, "drawn", sizeof x.name);
        char text[TEXT_BYTES];
        size_t length;
        OK(softmma_arithmetic_print(text, sizeof text, &length, &x, 1));
        ck_assert_uint_eq(length, strlen(text));
        softmma_arithmetic back = parse_one(text);
        EXPECT(memcmp(&back, &x, sizeof x) == 0, "this reads back otherwise: %s", text);
    }
}
END_TEST

START_TEST(what_is_left_out_has_its_default) {
    softmma_arithmetic x = parse_one(SMALL);
    ck_assert_str_eq(x.name, "mine");
    ck_assert(x.products == 8 && x.parts == 1 && x.part_bits == 24 && x.c_bits == 24);
    ck_assert(x.nan == 0x7fc00000 && x.factor_nan == x.nan && !x.scale && !x.saturate);
}
END_TEST

START_TEST(spelling_makes_no_difference) {
    static const char *const texts[] = {
        "\xef\xbb\xbf" SMALL,
        "arithmetic mine\r\nrule aligned\r\na f16\r\nb f16\r\nd f32\r\ngroup 8\r\nproduct-bits "
        "24\r\nrounding toward-zero",
        "# caf\xe9\n\n  Arithmetic\tmine # note\nROUNDING Toward-Zero\nd float32\nb FP16\na f16 "
        "f16\nproduct-bits +024\ngroup 8\nrule aligned\nnan 0x7FC00000\n\n",
        SMALL
        "products same\nc-bits 24\ndeal none\nsum-bits all\nsum-rounding floor\nleast-unit none\n"};
    softmma_arithmetic clean = parse_one(SMALL), x = parse_one(texts[_i]);
    ck_assert_mem_eq(&x, &clean, sizeof x);
}
END_TEST

static const char *const mistakes[][2] = {
    {"", "line 1: there is no arithmetic"},
    {"# vectors\narch gfx942\n", "line 2: an arithmetic file begins with 'arithmetic NAME'"},
    {"arithmetic\n", "line 1: 'arithmetic' takes one name"},
    {"arithmetic <b>\nrule fma\na f32\nb f32\nd f32", "line 1: a name is"},
    {"\narithmetic x\n", "line 2: this arithmetic has no line for 'rule'"},
    {HEAD "group 8\nrounding floor\n", "line 1: this arithmetic has no line for 'product-bits'"},
    {HEAD "product-bits 9\nrounding floor\n", "line 1: group"},
    {SMALL "colour red\n", "line 9: an arithmetic has no constant 'colour'"},
    {SMALL "group 4\n", "line 9: group was given on line 6"},
    {SMALL "parts\n", "line 9: parts has no value"},
    {SMALL "parts = 2\n", "line 9: parts must be a whole number"},
    {SMALL "c-bits 24 bits\n", "line 9: c-bits takes one value"},
    {SMALL "c-bits 2.5\n", "line 9: c-bits must be a whole number or same"},
    {SMALL "c-bits 4294967320\n", "line 9: c-bits must be a whole number"},
    {SMALL "c-bits 0\n", "line 9: c-bits cannot be 0"},
    {SMALL "c-bits 49\n", "line 9: c-bits is 49, which is not from 4 to 48"},
    {SMALL "products 24\n", "line 9: products is 24, which is not a power of two"},
    {SMALL "products 4\n", "line 9: an instruction of 4 products holds no group of 8"},
    {SMALL "parts 2\n", "line 9: there are no parts"},
    {SMALL "c-rounding up\n",
     "line 9: c-rounding must be toward-zero, nearest-even, nearest-away or floor"},
    {SMALL "nan 7f800000\n", "line 9: nan is not a quiet NaN of f32"},
    {SMALL "scale e8m0\n", "line 9: only inputs of 8 bits or fewer have scales"},
    {SMALL "arithmetic second\nrule fma\na f32\nb f32\nd f32\nrounding floor\n",
     "line 14: the fma rule has no rounding"},
    {"arithmetic x\nrule exact\na f16 f32\nb f16\nd f32\ngroup 1\nrounding floor",
     "line 3: the exact rule takes no A of f32"},
    {"arithmetic x\nrule exact\na fp8\n", "line 3: what fp8 means depends"},
};

START_TEST(a_mistake_gets_its_line_and_its_cause) {
    softmma_arithmetic x = {.size = sizeof x}, before = x;
    size_t count = 7;
    FAILS(softmma_arithmetic_parse(&x, 1, &count, mistakes[_i][0]), SOFTMMA_INVALID,
          mistakes[_i][1]);
    ck_assert_mem_eq(&x, &before, sizeof x);
    ck_assert_uint_eq(count, 7);
}
END_TEST

START_TEST(a_section_stands_for_every_pair_of_its_formats) {
    static const char text[] =
        "arithmetic x\nrule integer\na i8 u8\nb i8 u8 u4\nd i32\ngroup 4\n" SMALL;
    softmma_arithmetic list[MOST] = {{.size = sizeof *list}},
                       again[MOST] = {{.size = sizeof *list}};
    size_t count, length;
    OK(softmma_arithmetic_parse(NULL, 0, &count, text));
    ck_assert_uint_eq(count, 7);
    OK(softmma_arithmetic_parse(list, 2, &count, text));
    ck_assert(count == 7 && list[1].b == SOFTMMA_U8 && !list[2].size);
    OK(softmma_arithmetic_parse(list, MOST, &count, text));

    /* Without their first, the integers are no longer every pair. */
    for (size_t first = 0; first < 2; first++) {
        char printed[TEXT_BYTES];
        OK(softmma_arithmetic_print(printed, sizeof printed, &length, list + first, 7 - first));
        ck_assert_int_eq(strstr(printed + 1, "arithmetic x") != NULL, first);
        OK(softmma_arithmetic_parse(again, MOST, &count, printed));
        ck_assert_uint_eq(count, 7 - first);
        ck_assert_mem_eq(again, list + first, count * sizeof *list);
    }
}
END_TEST

START_TEST(a_short_buffer_gets_the_start_and_the_whole_length) {
    softmma_arithmetic x = parse_one(SMALL);
    char text[12] = "...........";
    size_t length, whole;
    OK(softmma_arithmetic_print(NULL, 0, &whole, &x, 1));
    OK(softmma_arithmetic_print(text, 8, &length, &x, 1));
    ck_assert(length == whole && length > 1000);
    ck_assert_mem_eq(text, "arithme\0...", sizeof text);
}
END_TEST

/* Each byte of a file in turn is another, or ends it. */
START_TEST(a_damaged_file_is_read_or_refused_with_a_line) {
    rng r = {1};
    softmma_arithmetic x = draw_neighbour(&r);
    char text[TEXT_BYTES];
    size_t length, count;
    OK(softmma_arithmetic_print(text, sizeof text, &length, &x, 1));
    for (size_t i = 0; i < 4 * length; i++) {
        char kept = text[i / 4];
        text[i / 4] = (char)(i % 4 ? rng_between(&r, 1, 127) : 0);
        if (softmma_arithmetic_parse(&x, 1, &count, text) == SOFTMMA_OK)
            OK(softmma_arithmetic_check(&x));
        else
            EXPECT(strncmp(softmma_last_error(), "line ", 5) == 0, "%s", softmma_last_error());
        text[i / 4] = kept;
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, any_arithmetic_reads_back);
    tcase_add_test(tests, what_is_left_out_has_its_default);
    tcase_add_loop_test(tests, spelling_makes_no_difference, 0, 4);
    tcase_add_loop_test(tests, a_mistake_gets_its_line_and_its_cause, 0, COUNT(mistakes));
    tcase_add_test(tests, a_section_stands_for_every_pair_of_its_formats);
    tcase_add_test(tests, a_short_buffer_gets_the_start_and_the_whole_length);
    tcase_add_test(tests, a_damaged_file_is_read_or_refused_with_a_line);
}
