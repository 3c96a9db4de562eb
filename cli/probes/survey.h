/* What `validate` and `capture` do with probes: hold each against the card, and save results. */
#ifndef SOFTMMA_PROBES_SURVEY_H
#define SOFTMMA_PROBES_SURVEY_H

#include "analysis/json.h"
#include "cli/support/report.h"
#include "list.h"

typedef struct probe_row {
    const probe *probe;
    int64_t outputs, mismatches;
    uint64_t distance; /* the greatest; see probe_distance() */
    char *file;        /* that holds its results, or NULL */
} probe_row;

typedef struct probe_survey {
    const softmma_context *card;
    const char *instruction; /* or NULL for all */
    const char *folder;
    int64_t seed, cases; /* for each probe, besides the directed ones */
    bool saves_all;      /* and not just the first mismatches */

    const char *refusal; /* why an AMD card got no probes, or NULL */
    probe_row *rows;
    int count;
    int64_t outputs, mismatches;
} probe_survey;

/* Whether `name` selects any probe of the context's GPU, if it has one. */
bool names_a_probe(const softmma_context *card, const char *name);

/* Does nothing unless `card` has an AMD GPU. After a failure, the rows before it are kept. */
exit_status survey_run(probe_survey *s);
void survey_end(probe_survey *s);

void survey_print(const probe_survey *s);
void survey_write_json(const probe_survey *s, json *out);

#endif
