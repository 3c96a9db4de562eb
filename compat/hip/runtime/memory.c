/* Device memory is heap memory of exactly the size asked for, so that AddressSanitizer and
 * Valgrind see an overrun by one byte. A tree of the allocations lets host calls check theirs. */
#include "device.h"
#include "errors.h"

#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct allocation {
    char *start;
    size_t bytes;
    hipMemoryType type;
    unsigned flags;
    bool borrowed; /* the program's own memory, from hipHostRegister */
} allocation;

static void *allocations;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Ranges that overlap are equal, so one byte finds the allocation that holds it. */
static int compare(const void *left, const void *right) {
    const allocation *a = left, *b = right;
    if ((uintptr_t)a->start + a->bytes <= (uintptr_t)b->start) return -1;
    return (uintptr_t)b->start + b->bytes <= (uintptr_t)a->start;
}

/* The result's type is hipMemoryTypeUnregistered if no allocation holds the address. */
static allocation find(const void *address) {
    pthread_mutex_lock(&lock);
    allocation **node = tfind(&(allocation){(char *)address, 1}, &allocations, compare);
    allocation found = node ? **node : (allocation){0};
    pthread_mutex_unlock(&lock);
    return found;
}

static hipError_t remember(allocation made) {
    allocation *entry = malloc(sizeof *entry);
    if (!entry) return smm_hip_fail(hipErrorOutOfMemory);
    *entry = made;
    pthread_mutex_lock(&lock);
    allocation **node = tsearch(entry, &allocations, compare);
    bool added = node && *node == entry;
    pthread_mutex_unlock(&lock);
    if (added) return hipSuccess;
    free(entry);
    return smm_hip_fail(node ? hipErrorHostMemoryAlreadyRegistered : hipErrorOutOfMemory);
}

/* The caller holds the lock. */
static void discard(allocation *entry) {
    tdelete(entry, &allocations, compare);
    if (!entry->borrowed) free(entry->start);
    free(entry);
}

static bool release(void *start, bool borrowed) {
    pthread_mutex_lock(&lock);
    allocation **node = tfind(&(allocation){start, 1}, &allocations, compare);
    bool found = node && (*node)->start == start && (*node)->borrowed == borrowed;
    if (found) discard(*node);
    pthread_mutex_unlock(&lock);
    return found;
}

static hipError_t allocate(void **pointer, size_t bytes, hipMemoryType type, unsigned flags) {
    SMM_HIP_REQUIRE(pointer);
    *pointer = NULL;
    if (!bytes) return hipSuccess;
    size_t total;
    void *start;
    SMM_HIP_TRY(hipMemGetInfo(NULL, &total));
    if (bytes > total || posix_memalign(&start, SMM_HIP_ALIGNMENT, bytes) != 0)
        return smm_hip_fail(hipErrorOutOfMemory);
    if (smm_hip_seed()) memset(start, SMM_HIP_POISON, bytes);

    hipError_t error = remember((allocation){start, bytes, type, flags});
    if (error == hipSuccess)
        *pointer = start;
    else
        free(start);
    return error;
}

hipError_t hipMalloc(void **pointer, size_t bytes) {
    return allocate(pointer, bytes, hipMemoryTypeDevice, 0);
}

hipError_t hipExtMallocWithFlags(void **pointer, size_t bytes, unsigned flags) {
    return allocate(pointer, bytes, hipMemoryTypeDevice, flags);
}

hipError_t hipMallocAsync(void **pointer, size_t bytes, hipStream_t stream) {
    (void)stream;
    return hipMalloc(pointer, bytes);
}

hipError_t hipMallocManaged(void **pointer, size_t bytes, unsigned flags) {
    return allocate(pointer, bytes, hipMemoryTypeManaged, flags);
}

hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    SMM_HIP_REQUIRE(pitch);
    size_t bytes;
    *pitch = width + -width % SMM_HIP_ALIGNMENT;
    if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes))
        return smm_hip_fail(hipErrorOutOfMemory);
    return hipMalloc(pointer, bytes);
}

hipError_t hipHostMalloc(void **pointer, size_t bytes, unsigned flags) {
    return allocate(pointer, bytes, hipMemoryTypeHost, flags);
}

hipError_t hipHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    return hipHostMalloc(pointer, bytes, flags);
}

hipError_t hipMallocHost(void **pointer, size_t bytes) {
    return hipHostMalloc(pointer, bytes, 0);
}

hipError_t hipFree(void *pointer) {
    SMM_HIP_REQUIRE(!pointer || release(pointer, false));
    return hipSuccess;
}

hipError_t hipFreeAsync(void *pointer, hipStream_t stream) {
    (void)stream;
    return hipFree(pointer);
}

hipError_t hipHostFree(void *pointer) {
    return hipFree(pointer);
}

hipError_t hipFreeHost(void *pointer) {
    return hipFree(pointer);
}

hipError_t hipDeviceReset(void) {
    pthread_mutex_lock(&lock);
    while (allocations)
        discard(*(allocation **)allocations);
    pthread_mutex_unlock(&lock);
    return hipSuccess;
}

hipError_t hipHostRegister(void *pointer, size_t bytes, unsigned flags) {
    SMM_HIP_REQUIRE(pointer && bytes);
    return remember((allocation){pointer, bytes, hipMemoryTypeHost, flags, .borrowed = true});
}

hipError_t hipHostUnregister(void *pointer) {
    return release(pointer, true) ? hipSuccess : smm_hip_fail(hipErrorHostMemoryNotRegistered);
}

hipError_t hipHostGetDevicePointer(void **device, void *host, unsigned flags) {
    SMM_HIP_REQUIRE(device && !flags && find(host).type);
    *device = host;
    return hipSuccess;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
    SMM_HIP_REQUIRE(attributes && pointer);
    allocation found = find(pointer);
    *attributes = (hipPointerAttribute_t){
        .type = found.type,
        .devicePointer = found.type ? (void *)pointer : NULL,
        .hostPointer = found.type == hipMemoryTypeDevice ? NULL : (void *)pointer,
        .isManaged = found.type == hipMemoryTypeManaged,
        .allocationFlags = found.flags,
    };
    return hipSuccess;
}

hipError_t hipMemPrefetchAsync(const void *pointer, size_t bytes, int device, hipStream_t stream) {
    (void)bytes, (void)device, (void)stream;
    SMM_HIP_REQUIRE(pointer);
    return hipSuccess;
}

hipError_t hipMemAdvise(const void *pointer, size_t bytes, hipMemoryAdvise advice, int device) {
    (void)advice;
    return hipMemPrefetchAsync(pointer, bytes, device, NULL);
}

/* Checks `height` rows of `width` bytes, neither being zero. */
static hipError_t check_rows(const char *access, const void *start, size_t pitch, size_t width,
                             size_t height) {
    if (pitch < width) return smm_hip_fail(hipErrorInvalidPitchValue);
    size_t span;
    SMM_HIP_REQUIRE(start && !__builtin_mul_overflow(pitch, height - 1, &span) &&
                    !__builtin_add_overflow(span, width, &span));
    allocation found = find(start);
    if (!found.type || found.borrowed) return hipSuccess;
    size_t offset = (const char *)start - found.start;
    if (span <= found.bytes - offset) return hipSuccess;
    return smm_hip_complain(hipErrorInvalidValue,
                            "%s %zu bytes at offset %zu of an allocation of %zu bytes", access,
                            span, offset, found.bytes);
}

hipError_t hipMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                       size_t height, hipMemcpyKind kind) {
    if ((unsigned)kind > hipMemcpyDefault) return smm_hip_fail(hipErrorInvalidMemcpyDirection);
    if (!width || !height) return hipSuccess;
    SMM_HIP_TRY(check_rows("a copy would write", to, to_pitch, width, height));
    SMM_HIP_TRY(check_rows("a copy would read", from, from_pitch, width, height));
    for (size_t row = 0; row < height; row++)
        memmove((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width);
    return hipSuccess;
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
    (void)stream;
    return hipMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
}

hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind kind) {
    return hipMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
    (void)stream;
    return hipMemcpy(to, from, bytes, kind);
}

hipError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                               hipStream_t stream) {
    return hipMemcpyAsync(to, from, bytes, kind, stream);
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void *from, size_t bytes) {
    return hipMemcpy(to, from, bytes, hipMemcpyHostToDevice);
}

hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t bytes) {
    return hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes) {
    return hipMemcpy(to, from, bytes, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void *from, size_t bytes,
                              hipStream_t stream) {
    return hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
    return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream);
}

hipError_t hipMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes) {
    if (to_device || from_device) return smm_hip_fail(hipErrorInvalidDevice);
    return hipMemcpy(to, from, bytes, hipMemcpyDeviceToDevice);
}

hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    if (!width || !height) return hipSuccess;
    SMM_HIP_TRY(check_rows("a fill would write", to, pitch, width, height));
    for (size_t row = 0; row < height; row++)
        memset((char *)to + row * pitch, value, width);
    return hipSuccess;
}

hipError_t hipMemset(void *to, int value, size_t bytes) {
    return hipMemset2D(to, bytes, value, bytes, 1);
}

hipError_t hipMemsetAsync(void *to, int value, size_t bytes, hipStream_t stream) {
    (void)stream;
    return hipMemset(to, value, bytes);
}

static hipError_t fill(char *to, const void *value, size_t size, size_t count) {
    if (!count) return hipSuccess;
    SMM_HIP_TRY(check_rows("a fill would write", to, size, size, count));
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, value, size);
    return hipSuccess;
}

hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
    return hipMemset(to, value, count);
}

hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
    return fill(to, &value, sizeof value, count);
}

hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
    return fill(to, &value, sizeof value, count);
}
