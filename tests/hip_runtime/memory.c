/* Boxes of memory, pointers and pools. */
#include "calls.h"

#include <sys/mman.h>
#include <unistd.h>

enum { X = 7, Y = 5, Z = 4 };

static bool is_within(hipPos at, hipPos corner, hipExtent extent) {
    return at.x - corner.x < extent.width && at.y - corner.y < extent.height &&
           at.z - corner.z < extent.depth;
}

START_TEST(a_box_moves_and_nothing_else) {
    unsigned char host[Z][Y][X], back[Z][Y][X];
    for (int i = 0; i < X * Y * Z; i++)
        host[i / X / Y][i / X % Y][i % X] = i;
    hipPitchedPtr device;
    hipExtent whole = {X, Y, Z}, part = {3, 2, 2};
    hipPos from = {4, 3, 1}, to = {1, 2, 2};
    WORKS(hipMalloc3D(&device, whole));
    WORKS(hipMemset3D(device, 200, whole));
    WORKS(hipMemset3D(device, 201, part));
    hipMemcpy3DParms up = {.srcPtr = {host, X, X, Y},
                           .srcPos = from,
                           .dstPtr = device,
                           .dstPos = to,
                           .extent = part,
                           .kind = hipMemcpyHostToDevice};
    WORKS(hipMemcpy3D(&up));
    WORKS(hipDrvMemcpy3D(&(HIP_MEMCPY3D){.srcMemoryType = hipMemoryTypeDevice,
                                         .srcDevice = device.ptr,
                                         .srcPitch = device.pitch,
                                         .srcHeight = Y,
                                         .dstMemoryType = hipMemoryTypeHost,
                                         .dstHost = back,
                                         .WidthInBytes = X,
                                         .Height = Y,
                                         .Depth = Z}));
    for (int i = 0; i < X * Y * Z; i++) {
        hipPos at = {i % X, i / X % Y, i / X / Y};
        int expected = is_within(at, (hipPos){0}, part) ? 201 : 200;
        if (is_within(at, to, part))
            expected = host[at.z - to.z + from.z][at.y - to.y + from.y][at.x - to.x + from.x];
        ck_assert_int_eq(back[at.z][at.y][at.x], expected);
    }

    up.dstPos.z = 3;
    GIVES(hipErrorInvalidValue, hipMemcpy3D(&up));
    up.dstPos.z = SIZE_MAX;
    GIVES(hipErrorInvalidValue, hipMemcpy3D(&up));
    WORKS(hipFree(device.ptr));
}
END_TEST

START_TEST(wide_values_fill_rows) {
    uint16_t rows[2][6] = {0};
    WORKS(hipMemsetD2D16(rows, sizeof *rows, 0x1234, 5, 2));
    for (int i = 0; i < 12; i++)
        ck_assert_int_eq(rows[i / 6][i % 6], i % 6 < 5 ? 0x1234 : 0);
    GIVES(hipErrorInvalidValue, hipMemsetD32(rows, 0, SIZE_MAX / 2));
}
END_TEST

START_TEST(each_of_many_allocations_has_its_extent) {
    enum { MANY = 20000 };
    char **all = (char **)test_alloc(MANY * sizeof *all);
    for (int i = 0; i < MANY; i++)
        EXPECT(!hipMalloc((void **)&all[i], i % 200 + 1), "allocation %d", i);
    for (int i = 0; i < MANY; i++) {
        void *start;
        size_t bytes;
        EXPECT(!hipMemGetAddressRange(&start, &bytes, all[i] + i % 200) && start == all[i] &&
                   bytes == i % 200 + 1U &&
                   hipMemGetAddressRange(&start, &bytes, all[i] + bytes) == hipErrorNotFound,
               "allocation %d", i);
    }
    WORKS(hipDeviceReset());
    GIVES(hipErrorInvalidValue, hipFree(all[MANY / 2]));
}
END_TEST

START_TEST(pointers_tell_their_kind) {
    char *managed, own;
    void *start;
    int value;
    WORKS(hipMallocManaged((void **)&managed, 10, hipMemAttachGlobal));
    WORKS(hipPointerGetAttribute(&value, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, managed + 3));
    ck_assert_int_eq(value, hipMemoryTypeManaged);
    WORKS(hipPointerGetAttribute((void *)&start, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 managed + 3));
    ck_assert_ptr_eq(start, managed);
    GIVES(hipErrorInvalidValue,
          hipPointerGetAttribute((void *)&start, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, &own));

    WORKS(hipMemAdvise(managed, 10, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
    WORKS(hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributePreferredLocation, managed, 10));
    ck_assert_int_eq(value, hipCpuDeviceId);
    GIVES(hipErrorInvalidValue, hipMemPrefetchAsync(managed + 1, 10, 0, NULL));
    WORKS(hipFree(managed));
}
END_TEST

START_TEST(only_memory_that_is_there_can_be_registered) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(pages != MAP_FAILED && !munmap(pages + page, page));
    GIVES(hipErrorInvalidValue, hipHostRegister(pages + 1, page, 0));
    GIVES(hipErrorInvalidValue, hipHostRegister(pages + 1, SIZE_MAX, 0));
    GIVES(hipErrorInvalidValue, hipHostRegister(pages + 1, page - 1, 0xf0));
    WORKS(hipHostRegister(pages + 1, page - 1, hipHostRegisterMapped));
    WORKS(hipHostUnregister(pages + 1));
    ck_assert(!munmap(pages, page));
}
END_TEST

static uint64_t account(hipMemPool_t pool, hipMemPoolAttr attribute) {
    uint64_t bytes;
    WORKS(hipMemPoolGetAttribute(pool, attribute, &bytes));
    return bytes;
}

START_TEST(a_pool_keeps_count) {
    hipMemPool_t pool;
    void *first, *second, *third;
    WORKS(hipMemPoolCreate(&pool, &(hipMemPoolProps){hipMemAllocationTypePinned,
                                                     .location = {hipMemLocationTypeDevice},
                                                     .maxSize = 1000}));
    WORKS(hipDeviceSetMemPool(0, pool));
    WORKS(hipMallocAsync(&first, 600, NULL));
    WORKS(hipMallocFromPoolAsync(&second, 300, pool, hipStreamPerThread));
    GIVES(hipErrorOutOfMemory, hipMallocAsync(&third, 101, NULL));
    WORKS(hipFreeAsync(first, NULL));
    GIVES(hipErrorInvalidValue, hipFreeAsync(first, NULL));
    ck_assert_uint_eq(account(pool, hipMemPoolAttrUsedMemCurrent), 300);
    ck_assert_uint_eq(account(pool, hipMemPoolAttrUsedMemHigh), 900);

    WORKS(hipMemPoolDestroy(pool));
    WORKS(hipMemset(second, 0, 300));
    WORKS(hipFree(second));
    WORKS(hipDeviceGetMemPool(&pool, 0));
    GIVES(hipErrorInvalidValue, hipMemPoolDestroy(pool));
}
END_TEST

START_TEST(a_seed_poisons_fresh_memory) {
    int *memory;
    setenv("SOFTMMA_HIP_SEED", "1", 1);
    WORKS(hipMallocAsync((void **)&memory, 2 * sizeof *memory, NULL));
    unsetenv("SOFTMMA_HIP_SEED");
    ck_assert(memory[0] == -1 && memory[1] == -1);
    WORKS(hipFree(memory));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_box_moves_and_nothing_else);
    tcase_add_test(tests, wide_values_fill_rows);
    tcase_add_test(tests, each_of_many_allocations_has_its_extent);
    tcase_add_test(tests, pointers_tell_their_kind);
    tcase_add_test(tests, only_memory_that_is_there_can_be_registered);
    tcase_add_test(tests, a_pool_keeps_count);
    tcase_add_test(tests, a_seed_poisons_fresh_memory);
}
