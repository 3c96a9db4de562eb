/* Other products that a kernel with a bug computes, for the search to try. */
#ifndef SOFTMMA_MISTAKES_H
#define SOFTMMA_MISTAKES_H

#include "diagnose.h"

/* Looks for a mistake that changes the whole product. If one fits the sample, `found` gets its
 * verdict and product. */
softmma_status find_mistake(session *s, diagnosis *found, const search *x);

/* Changes the product of a diagnosis as its pattern says, if that gives another product. */
softmma_status make_mistake(session *s, diagnosis *found);

#endif
