/* Every probe gives the same bits, NaNs included, with each of this processor's instruction sets.
 */
#include "lanes.h"

enum { CASES = 2560, WORDS = CASES * PROBE_MOST_WORDS };

static const char *const archs[] = {"gfx90a", "gfx950", "gfx1100", "gfx1201"};

START_TEST(the_hosts_vectors_change_no_bit) {
    const softmma_arch *arch;
    OK(softmma_arch_find(archs[_i], &arch));
    uint32_t *best = test_alloc(WORDS * sizeof *best), *other = test_alloc(WORDS * sizeof *other);
    for (const probe *p = NULL; (p = probe_after(p, arch, NULL));) {
        char name[PROBE_NAME_BYTES];
        int words = probe_case_words(p);
        const char *host;
        for (int h = 0; (host = softmma_cpu_kernel(h)); h++) {
            uint32_t *data = h ? other : best;
            probe_cases_draw(&(probe_cases){p, CASES, data}, 0, _i);
            run_image(probe_image(arch), arch->name, host, probe_kernel_name(name, p), data, CASES,
                      words);
            for (int i = 0; i < CASES * words; i++)
                EXPECT(data[i] == best[i],
                       "case %d of %s, in mode %x, is %08x with %s and %08x with %s", i / words,
                       p->name, data[i - i % words], data[i], host, best[i], softmma_cpu_kernel(0));
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_hosts_vectors_change_no_bit, 0, COUNT(archs));
}
