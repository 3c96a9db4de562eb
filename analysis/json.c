#include "json.h"

#include "text.h"

#include <inttypes.h>
#include <math.h>

static void quote(FILE *file, const char *text) {
    fputc('"', file);
    for (int length; *text; text += length ? length : 1) {
        length = utf8_length(text);
        if (!length)
            fputs("\\ufffd", file);
        else if ((unsigned char)*text < ' ')
            fprintf(file, "\\u%04x", *text);
        else if (*text == '"' || *text == '\\')
            fprintf(file, "\\%c", *text);
        else
            fwrite(text, 1, length, file);
    }
    fputc('"', file);
}

static void new_line(const json *out) {
    fprintf(out->file, "\n%*s", 2 * out->depth, "");
}

static void begin_value(json *out, const char *key) {
    if (out->depth > 0) {
        if (out->has_members) fputc(',', out->file);
        new_line(out);
    }
    out->has_members = true;
    if (!key) return;
    quote(out->file, key);
    fputs(": ", out->file);
}

static void begin(json *out, const char *key, char bracket) {
    begin_value(out, key);
    fputc(bracket, out->file);
    out->depth++;
    out->has_members = false;
}

static void end(json *out, char bracket) {
    out->depth--;
    if (out->has_members) new_line(out);
    fputc(bracket, out->file);
    out->has_members = true;
    if (out->depth == 0) fputc('\n', out->file);
}

void json_begin_object(json *out, const char *key) {
    begin(out, key, '{');
}

void json_end_object(json *out) {
    end(out, '}');
}

void json_begin_array(json *out, const char *key) {
    begin(out, key, '[');
}

void json_end_array(json *out) {
    end(out, ']');
}

void json_string(json *out, const char *key, const char *text) {
    begin_value(out, key);
    if (text)
        quote(out->file, text);
    else
        fputs("null", out->file);
}

void json_integer(json *out, const char *key, int64_t value) {
    begin_value(out, key);
    fprintf(out->file, "%" PRId64, value);
}

void json_bool(json *out, const char *key, bool value) {
    begin_value(out, key);
    fputs(value ? "true" : "false", out->file);
}

void json_number(json *out, const char *key, double value) {
    begin_value(out, key);
    if (isfinite(value))
        fprintf(out->file, "%.17g", value);
    else
        fputs("null", out->file);
}

void json_bits(json *out, const char *key, uint64_t bits, int digits) {
    begin_value(out, key);
    fprintf(out->file, "\"0x%0*" PRIx64 "\"", digits, bits);
}

void json_axes(json *out, const char *key, axes numbers) {
    if (!numbers.count) return;
    json_begin_array(out, key);
    for (int i = 0; i < numbers.count; i++)
        json_integer(out, NULL, numbers.at[i]);
    json_end_array(out);
}
