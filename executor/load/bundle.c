/* Clang's offload bundles, plain and compressed: one code object for each of several targets. */
#include "parts.h"
#include "target.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

static const char bundle_magic[] = "__CLANG_OFFLOAD_BUNDLE__", compressed_magic[] = "CCOB";

static bool has_magic(smx_bytes bytes, const char *magic) {
    return bytes.size >= strlen(magic) && strncmp(bytes.start, magic, strlen(magic)) == 0;
}

/* Reads a header's fields in turn. Past the end it gives nothing, and remembers that. */
typedef struct cursor {
    smx_bytes rest;
    bool ran_out;
} cursor;

static smx_bytes take(cursor *from, uint64_t size) {
    if (size > from->rest.size) {
        from->ran_out = true;
        size = 0;
    }
    smx_bytes taken = {from->rest.start, size};
    from->rest = (smx_bytes){taken.start + size, from->rest.size - size};
    return taken;
}

static uint64_t take_number(cursor *from, size_t size) {
    smx_bytes taken = take(from, size);
    uint64_t number = 0;
    memcpy(&number, taken.start, taken.size);
    return number;
}

static bool cut_short(smx_error *error) {
    return smx_fail(error, SMX_MALFORMED, "the bundle of code objects is cut short");
}

/* An entry's name is like "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". The host's has no ID. */
static smx_target_id id_in(smx_bytes name) {
    char text[128] = "";
    memcpy(text, name.start, name.size < sizeof text ? name.size : sizeof text - 1);
    const char *dash = strstr(text, "-gfx");
    if (!dash) dash = strstr(text, "-amdgcnspirv");
    if (!dash) dash = strstr(text, "-sm_");
    smx_target_id id = {""};
    if (dash) snprintf(id.text, sizeof id.text, "%.63s", dash + 1);
    return id;
}

typedef void entry_reader(void *context, const char *id, smx_bytes code);

/* Passes over the host's entry, and any that is empty. */
static bool read_entries(smx_bytes bundle, entry_reader *read, void *context, smx_error *error) {
    cursor header = {bundle};
    take(&header, strlen(bundle_magic));
    uint64_t count = take_number(&header, 8);
    if (header.ran_out) return cut_short(error);
    if (count > SMX_MOST_BUNDLE_ENTRIES)
        return smx_fail(error, SMX_MALFORMED,
                        "the bundle claims %" PRIu64 " entries; the limit is %d", count,
                        SMX_MOST_BUNDLE_ENTRIES);

    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = take_number(&header, 8);
        uint64_t size = take_number(&header, 8);
        smx_target_id id = id_in(take(&header, take_number(&header, 8)));
        if (header.ran_out) return cut_short(error);
        if (!*id.text || !size) continue;
        if (!smx_within(offset, size, bundle.size)) return cut_short(error);
        read(context, id.text, (smx_bytes){bundle.start + offset, size});
    }
    return true;
}

typedef struct choice {
    const smx_target *target;
    smx_bytes best;
    int best_fit;
    char held[1536];
} choice;

static void consider(void *context, const char *id, smx_bytes code) {
    choice *c = context;
    size_t used = strlen(c->held);
    snprintf(c->held + used, sizeof c->held - used, "%s%s", used ? ", " : "", id);
    int fit = smx_target_fit(c->target, id);
    if (fit > c->best_fit) {
        c->best_fit = fit;
        c->best = code;
    }
}

static bool read_plain(void *context, smx_bytes bytes, smx_error *error) {
    smx_object *object = context;
    if (!has_magic(bytes, bundle_magic)) return smx_read_elf(object, bytes, error);
    choice c = {&object->target};
    if (!read_entries(bytes, consider, &c, error)) return false;
    if (!c.best_fit) return smx_wrong_target(&object->target, "the bundle", c.held, error);
    return smx_read_elf(object, c.best, error);
}

static void add_archs(void *context, const char *id, smx_bytes code) {
    (void)code;
    smx_target target;
    smx_error error;
    for (size_t i = 0; i < 64 && softmma_arch_at(i); i++)
        if (smx_target_of(softmma_arch_at(i), &target, &error) && smx_target_fit(&target, id))
            *(uint64_t *)context |= UINT64_C(1) << i;
}

static bool survey_plain(void *archs, smx_bytes bytes, smx_error *error) {
    return has_magic(bytes, bundle_magic) && read_entries(bytes, add_archs, archs, error);
}

typedef bool plain_reader(void *context, smx_bytes bytes, smx_error *error);

enum { METHOD_ZLIB, METHOD_ZSTD };

/* `from` may go on past its stream. Returns what is wrong, or NULL. */
static const char *expand(uint64_t method, smx_bytes from, char *to, size_t size) {
    size_t written = size;
    if (method == METHOD_ZLIB) {
        int status = uncompress((Bytef *)to, &written, (const Bytef *)from.start, from.size);
        if (status != Z_OK) return zError(status);
    } else {
        size_t frame = ZSTD_findFrameCompressedSize(from.start, from.size);
        written = ZSTD_isError(frame) ? frame : ZSTD_decompress(to, size, from.start, frame);
        if (ZSTD_isError(written)) return ZSTD_getErrorName(written);
    }
    return written == size ? NULL : "it is smaller than its header says";
}

static bool read_expanded(smx_bytes bytes, plain_reader *read, void *context, smx_error *error) {
    if (!has_magic(bytes, compressed_magic)) return read(context, bytes, error);
    cursor header = {bytes};
    take(&header, strlen(compressed_magic));
    uint64_t version = take_number(&header, 2);
    uint64_t method = take_number(&header, 2);
    size_t width = version >= 3 ? 8 : 4;
    uint64_t total = version >= 2 ? take_number(&header, width) : bytes.size;
    uint64_t size = take_number(&header, width);
    take(&header, 8); /* a hash, which serves as a cache's key */
    if (header.ran_out) return cut_short(error);
    if (version < 1 || version > 3)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the compressed bundle is of version %" PRIu64 "; 1 to 3 are supported",
                        version);
    if (method != METHOD_ZLIB && method != METHOD_ZSTD)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the bundle is compressed by method %" PRIu64 ", not by zlib or zstd",
                        method);
    if (size > SMX_MOST_BUNDLE_BYTES)
        return smx_fail(error, SMX_UNSUPPORTED,
                        "the compressed bundle holds %" PRIu64 " bytes; the limit is %" PRIu64,
                        size, SMX_MOST_BUNDLE_BYTES);
    smx_bytes stream = take(&header, total - (bytes.size - header.rest.size));
    if (header.ran_out || !size) return cut_short(error);

    char *plain = malloc(size);
    if (!plain) return smx_no_memory(error);
    const char *fault = expand(method, stream, plain, size);
    bool ok = fault ? smx_fail(error, SMX_MALFORMED, "the compressed bundle is damaged: %s", fault)
                    : read(context, (smx_bytes){plain, size}, error);
    free(plain);
    return ok;
}

bool smx_read_any(smx_object *object, smx_bytes bytes, smx_error *error) {
    return read_expanded(bytes, read_plain, object, error);
}

uint64_t smx_read_archs(smx_bytes bytes) {
    uint64_t archs = 0;
    smx_error error;
    return read_expanded(bytes, survey_plain, &archs, &error) ? archs : 0;
}
