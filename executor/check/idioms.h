/* Machine code has lost the source's `volatile` and `atomic`: many such loads are plain ones. Two
 * kinds are known by the code round them. */
#ifndef SMX_IDIOMS_H
#define SMX_IDIOMS_H

#include "../instructions/step.h"

/* It is in a loop that sleeps, or that stores nothing and reads one address again and again. A
 * compiler would have moved any ordinary load out of that loop. */
bool smx_is_poll(const smx_step *load);

/* It leads to an atomic that will put its value to the test, as in a loop that compares and swaps.
 */
bool smx_is_guess(const smx_step *load);

#endif
