/* The types that a kernel may have had A and B in, whatever their files have. */
#ifndef SOFTMMA_READINGS_H
#define SOFTMMA_READINGS_H

#include "search.h"

/* Gives a search that has its sample its readings, their arithmetics and its misfit. */
softmma_status add_readings(session *s, search *x);

#endif
