#include "stored.h"

#include "analysis/disguise.h"
#include "analysis/values.h"

#include <strings.h>

/* ---- Raw bytes ---- */

static bool is_named(const stated *said, const char *name) {
    return said->name && strcasecmp(said->name, name) == 0;
}

/* "fp8" is the architecture's encoding, and says nothing of the file's. So is "bf8", but of its
 * two encodings ml_dtypes saves only one as raw bytes. Nor does it save 8-bit integers so. */
static bool names_raw_bytes(const array *x, const stated *said) {
    if (!said->name || bytes_of(said->wanted) != 1 || is_named(said, "fp8")) return false;
    if (!x->from_ml_dtypes) return !is_named(said, "bf8");
    return said->wanted != SOFTMMA_E5M2 && said->wanted != SOFTMMA_I8 && said->wanted != SOFTMMA_U8;
}

/* OCP's -0 is FNUZ's NaN, and FNUZ's largest values are OCP's NaNs. */
static bool has_nans_of_other_encoding(const array *x, softmma_format format) {
    for (int64_t i = 0; other_encoding(format) != format && i < array_count(x); i++)
        if (isnan(softmma_decode(format, array_bits_at(x, i))) &&
            !isnan(softmma_decode(other_encoding(format), array_bits_at(x, i))))
            return true;
    return false;
}

static exit_status settle_raw_bytes(array *x, const stated *said) {
    if (!names_raw_bytes(x, said))
        return BAD_INPUT("%s holds raw bytes, and does not say of which type%s; add %s T, where T "
                         "is e4m3 for ml_dtypes' float8_e4m3fn, e4m3_fnuz for float8_e4m3fnuz, "
                         "e5m2_fnuz for float8_e5m2fnuz, or fp6, bf6, fp4, i4 or u4",
                         x->name, is_named(said, "fp8") ? " (fp8 has two encodings)" : "",
                         said->option);
    if (has_nans_of_other_encoding(x, said->wanted))
        return BAD_INPUT(
            "the raw bytes of %s hold NaNs as %s that are numbers as %s; say which they are "
            "with %s",
            x->name, name_of(said->wanted), name_of(other_encoding(said->wanted)), said->option);
    TRY(array_reinterpret(x, said->wanted));
    report("taking the raw bytes of %s as %s", x->name, name_of(said->wanted));
    return EXIT_OK;
}

/* ---- Integers ---- */

static bool may_be_patterns(const array *x, softmma_format wanted) {
    integers all = {
        .at = x->data, .count = array_count(x), .bytes = x->bytes, .is_signed = x->kind == 'i'};
    return x->kind != 'b' && look_like_patterns(&all, wanted);
}

/* Unless told otherwise, people mean OCP's encodings, whatever the architecture has. */
static bool leaves_encoding_open(const array *x, const stated *said) {
    if (said->name && !is_named(said, "fp8") && !is_named(said, "bf8")) return false;
    return said->wanted == SOFTMMA_E4M3_FNUZ || said->wanted == SOFTMMA_E5M2_FNUZ ||
           has_nans_of_other_encoding(x, said->wanted);
}

static const char *types_of_width(int bytes) {
    return bytes == 1   ? "e4m3, e4m3_fnuz, e5m2 or e5m2_fnuz"
           : bytes == 2 ? "bf16 or f16"
           : bytes == 4 ? "f32"
                        : "f64";
}

static exit_status settle_integers(array *x, const stated *said) {
    const char *sign = x->kind == 'i' ? "" : "u";
    if (said->bits && said->wanted && bytes_of(said->wanted) == x->bytes &&
        !leaves_encoding_open(x, said))
        return array_reinterpret(x, said->wanted);
    if (said->bits)
        return BAD_INPUT("%s holds %d-byte elements; say what they are the bit patterns of with %s "
                         "T, such as %s",
                         x->name, x->bytes, said->option, types_of_width(x->bytes));
    if (!said->wanted && x->bytes > 1)
        return BAD_INPUT("%s holds %sint%d; say whether they are bit patterns, with --bits --type "
                         "T or with %s T, such as %s, "
                         "or numbers to round, with --values --type T",
                         x->name, sign, 8 * x->bytes, said->option, types_of_width(x->bytes));
    if (!said->wanted || said->values || !may_be_patterns(x, said->wanted)) return EXIT_OK;
    bool bits_suffice = said->name && bytes_of(said->wanted) == x->bytes && x->bytes > 1;
    return BAD_INPUT(
        "%s holds %sint%d that look like bit patterns. If they are, %ssay of what with %s T, such "
        "as %s. If they are numbers, add --values",
        x->name, sign, 8 * x->bytes, bits_suffice ? "add --bits, or " : "", said->option,
        types_of_width(x->bytes));
}

exit_status settle_elements(array *x, const stated *said) {
    if (said->bits && said->values) return BAD_INPUT("give --bits or --values, not both");
    if (x->kind == 'f' && said->stored && said->stored != x->format &&
        bytes_of(said->stored) == x->bytes)
        return BAD_INPUT("%s says that it holds %s, not %s; save bit patterns as integers, or use "
                         "--stored-a or --stored-b for one file",
                         x->name, name_of(x->format), name_of(said->stored));
    if (x->kind == 'f') return EXIT_OK;
    if (!said->stored) return (x->kind == 'V' ? settle_raw_bytes : settle_integers)(x, said);
    TRY(array_reinterpret(x, said->stored));
    x->tied_to_format = false; /* its values are now known, whatever type is wanted */
    return EXIT_OK;
}

/* ---- Block scales ---- */

bool holds_codes(const array *x, bool bits, bool values) {
    return x->kind == 'V' ||
           (x->bytes == 1 && x->kind != 'f' && (bits || (x->kind == 'u' && !values)));
}

exit_status settle_scales(array *x, softmma_format format, bool bits, bool values) {
    if (!holds_codes(x, bits, values))
        return array_convert_exactly(x, format,
                                     format == SOFTMMA_E8M0
                                         ? "a scale is a power of two or a uint8 code"
                                         : "round the scales first, and quantize by those");
    if (format != SOFTMMA_E8M0) return array_reinterpret(x, format);
    int largest = absurd_scale_code(x->data, array_count(x));
    if (!bits && largest)
        return BAD_INPUT(
            "as E8M0 codes, no scale in %s is over 2^%d. If that is meant, add --bits; "
            "otherwise save the scales as float32",
            x->name, largest - SOFTMMA_SCALE_ONE);
    return array_reinterpret(x, SOFTMMA_E8M0);
}
