#include "deferrals.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct {
    char *place;
    char *_Atomic message; /* NULL once it has been made */
} deferred[UINT8_MAX + 1];

uint8_t smx_defer(const char *place, const char *message) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int n = 1;
    while (n <= UINT8_MAX && deferred[n].place && strcmp(deferred[n].place, place) != 0)
        n++;
    if (n <= UINT8_MAX && !deferred[n].place && (deferred[n].message = strdup(message)))
        deferred[n].place = strdup(place);
    bool is_kept = n <= UINT8_MAX && deferred[n].place;
    pthread_mutex_unlock(&lock);
    return is_kept ? n : 0;
}

void smx_make_deferred_report(uint8_t number, smx_listener *report, void *context) {
    char *message =
        deferred[number].message ? atomic_exchange(&deferred[number].message, NULL) : NULL;
    if (message) report(context, message);
    free(message);
}

uint8_t *smx_marks_to_set(smx_deferrals *deferrals) {
    if (!deferrals->marks) {
        uint8_t *made = calloc(deferrals->size + 64, 1), *none = NULL;
        if (!made) return NULL;
        if (!atomic_compare_exchange_strong(&deferrals->marks, &none, made)) free(made);
    }
    if (!deferrals->has_marks) deferrals->has_marks = true;
    if (deferrals->was_read) deferrals->was_read = false;
    return deferrals->marks;
}

/* The offset of the first mark, or `bytes`. */
static size_t first_mark(const uint8_t *marks, size_t bytes) {
    static const uint8_t none[256];
    size_t i = 0;
    while (bytes - i >= sizeof none && memcmp(marks + i, none, sizeof none) == 0)
        i += sizeof none;
    while (i < bytes && !marks[i])
        i++;
    return i;
}

void smx_note_overwrite(smx_deferrals *deferrals, size_t offset, size_t bytes) {
    uint8_t *marks = smx_marks_of(deferrals);
    if (!marks) return;
    for (size_t i = 0; (i += first_mark(marks + offset + i, bytes - i)) < bytes;)
        marks[offset + i] = 0;
    if (bytes == deferrals->size) deferrals->has_marks = false;
}

void smx_note_copy(smx_deferrals *target, size_t to, smx_deferrals *source, size_t from,
                   size_t bytes) {
    const uint8_t *marks = smx_marks_of(source);
    uint8_t *copy =
        marks && first_mark(marks + from, bytes) < bytes ? smx_marks_to_set(target) : NULL;
    if (copy)
        memmove(copy + to, marks + from, bytes);
    else
        smx_note_overwrite(target, to, bytes);
    if (marks && source != target) source->was_read = true;
}

void smx_note_output(const smx_deferrals *deferrals, size_t offset, size_t bytes,
                     smx_listener *report) {
    const uint8_t *marks = smx_marks_of(deferrals);
    for (size_t i = 0; marks && (i += first_mark(marks + offset + i, bytes - i)) < bytes; i++)
        smx_make_deferred_report(marks[offset + i], report, NULL);
}

void smx_end_deferrals(smx_deferrals *deferrals, smx_listener *report) {
    if (!deferrals->was_read) smx_note_output(deferrals, 0, deferrals->size, report);
    deferrals->has_marks = false;
    free(atomic_exchange(&deferrals->marks, NULL));
}
