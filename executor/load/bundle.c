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

static bool read_bundle(smx_object *object, smx_bytes bundle, smx_error *error) {
    cursor header = {bundle};
    take(&header, strlen(bundle_magic));
    uint64_t count = take_number(&header, 8);
    if (header.ran_out) return cut_short(error);
    if (count > SMX_MOST_BUNDLE_ENTRIES)
        return smx_fail(error, SMX_MALFORMED,
                        "the bundle claims %" PRIu64 " entries; the limit is %d", count,
                        SMX_MOST_BUNDLE_ENTRIES);

    smx_bytes best = {0};
    int best_fit = 0;
    char held[1536] = "";
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = take_number(&header, 8);
        uint64_t size = take_number(&header, 8);
        smx_target_id id = id_in(take(&header, take_number(&header, 8)));
        if (header.ran_out) return cut_short(error);
        if (!*id.text || !size) continue;
        if (!smx_within(offset, size, bundle.size)) return cut_short(error);

        size_t used = strlen(held);
        snprintf(held + used, sizeof held - used, "%s%s", used ? ", " : "", id.text);
        int fit = smx_target_fit(&object->target, id.text);
        if (fit > best_fit) {
            best_fit = fit;
            best = (smx_bytes){bundle.start + offset, size};
        }
    }
    if (!best_fit) return smx_wrong_target(&object->target, "the bundle", held, error);
    return smx_read_elf(object, best, error);
}

static bool read_plain(smx_object *object, smx_bytes bytes, smx_error *error) {
    if (has_magic(bytes, bundle_magic)) return read_bundle(object, bytes, error);
    return smx_read_elf(object, bytes, error);
}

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

static bool read_compressed(smx_object *object, smx_bytes bytes, smx_error *error) {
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
                    : read_plain(object, (smx_bytes){plain, size}, error);
    free(plain);
    return ok;
}

bool smx_read_any(smx_object *object, smx_bytes bytes, smx_error *error) {
    if (has_magic(bytes, compressed_magic)) return read_compressed(object, bytes, error);
    return read_plain(object, bytes, error);
}
