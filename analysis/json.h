/* Writes indented JSON. Start from `json out = {stdout};`.
 * `key` names a member of an object, and is NULL in an array and at the top. */
#ifndef SOFTMMA_JSON_H
#define SOFTMMA_JSON_H

#include "batches.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct json {
    FILE *file;
    int depth;
    bool has_members; /* the innermost object or array does */
} json;

void json_begin_object(json *out, const char *key);
void json_end_object(json *out);
void json_begin_array(json *out, const char *key);
void json_end_array(json *out);

/* NULL gives null. A byte that is not UTF-8, as in some file names, gives U+FFFD. */
void json_string(json *out, const char *key, const char *text);
void json_integer(json *out, const char *key, int64_t value);
void json_bool(json *out, const char *key, bool value);

/* JSON has no infinity or NaN, so they give null. */
void json_number(json *out, const char *key, double value);

/* An array of the numbers. If there are none, the member is left out. */
void json_axes(json *out, const char *key, axes numbers);

/* A bit pattern, as a string of at least `digits` hexadecimal digits after "0x". */
void json_bits(json *out, const char *key, uint64_t bits, int digits);

#endif
