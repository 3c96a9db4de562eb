/* Measures how often fit recovers a hidden arithmetic. docs/fit.md gives the command.
 * FIT_FAMILY (0 to 2), FIT_SEED and FIT_TRIALS narrow or move the run. */
#include "drawn.h"
#include "fit_trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static long setting(const char *name, long usual) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : usual;
}

START_TEST(hidden_arithmetics_are_recovered) {
    static const char *const names[FAMILIES] = {"drawn", "neighbour", "plain"};
    if (setting("FIT_FAMILY", _i) != _i) return;
    long first = setting("FIT_SEED", 3001), trials = setting("FIT_TRIALS", 100);
    long fitted = 0, recovered = 0, worst = 0;
    double seconds = 0, longest = 0;
    for (long seed = first; seed < first + trials; seed++) {
        fit_trial trial = run_fit_trial(_i, seed, 1);
        fitted += !trial.misses;
        recovered += !trial.misses && !trial.fresh_misses;
        if (trial.fresh_misses > worst) worst = trial.fresh_misses;
        seconds += trial.seconds;
        if (trial.seconds > longest) longest = trial.seconds;
        if (!trial.misses && !trial.fresh_misses) continue;
        printf("seed %ld: %" PRId64 " misses, %" PRId64 " on fresh cases, %d open, %.1f s\n", seed,
               trial.misses, trial.fresh_misses, trial.open, trial.seconds);
        printf("  hidden: %s\n", arithmetic_text(&trial.hidden));
        printf("  fitted: %s\n", arithmetic_text(&trial.fitted));
        fflush(stdout);
    }
    printf("%s: %ld of %ld fitted and %ld recovered, with at most %ld fresh misses\n", names[_i],
           fitted, trials, recovered, worst);
    printf("%s: %.2f s of processor time on average, and %.1f s at most\n", names[_i],
           seconds / (double)trials, longest);
    fflush(stdout);

    /* Random inputs alone leave some constants open, which no search can help. */
    ck_assert_int_ge(100 * (_i == FAMILY_PLAIN ? fitted : recovered), 95 * trials);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_set_timeout(tests, 0);
    tcase_add_loop_test(tests, hidden_arithmetics_are_recovered, 0, FAMILIES);
}
