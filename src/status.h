/* Failing with a message, and reading the caller's descriptors. */
#ifndef SMM_STATUS_H
#define SMM_STATUS_H

#include <softmma/status.h>

void smm_set_error(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* Sets the thread's message and is `status`. */
#define SMM_FAIL(status, ...) (smm_set_error(__VA_ARGS__), (status))
#define SMM_INVALID(...) SMM_FAIL(SOFTMMA_INVALID, __VA_ARGS__)
#define SMM_UNSUPPORTED(...) SMM_FAIL(SOFTMMA_UNSUPPORTED, __VA_ARGS__)
#define SMM_NO_MEMORY(what) SMM_FAIL(SOFTMMA_NO_MEMORY, "out of memory for %s", what)

/* Returns from the calling function if `call` fails. */
#define SMM_TRY(call)                                                                              \
    do {                                                                                           \
        softmma_status status_ = (call);                                                           \
        if (status_ != SOFTMMA_OK) return status_;                                                 \
    } while (0)

/* Returns from the calling function if an argument is NULL. */
#define SMM_REQUIRE(pointer)                                                                       \
    do {                                                                                           \
        if (!(pointer)) return SMM_INVALID("%s is NULL", #pointer);                                \
    } while (0)

/* Copies a structure that begins with its size. Fields that an older caller lacks become zero,
 * as long as it has the first `least` bytes; fields of a newer one must be zero. */
softmma_status smm_read_sized(void *copy, size_t size, const void *given, size_t least,
                              const char *type);

/* `optional` is the first field that the caller may lack. */
#define SMM_READ(type, copy, given, optional)                                                      \
    smm_read_sized(copy, sizeof(type), given, offsetof(type, optional), #type)

#endif
