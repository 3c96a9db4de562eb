/* HIP's host calls, from C. */
#include "calls.h"

#include <stdlib.h>

START_TEST(the_environment_names_the_device) {
    static const struct {
        const char *given, *arch;
        int wave, major, minor, shared;
    } cases[] = {{"", "gfx942:sramecc+:xnack-", 64, 9, 4, 65536},
                 {"native", "gfx942:sramecc+:xnack-", 64, 9, 4, 65536},
                 {"MI250X", "gfx90a:sramecc+:xnack-", 64, 9, 0, 65536},
                 {"gfx950", "gfx950:sramecc+:xnack-", 64, 9, 5, 163840},
                 {"gfx1151", "gfx1151", 32, 11, 5, 65536}};
    hipDeviceProp_t device;
    for (int i = 0; i < COUNT(cases); i++) {
        int shared;
        setenv("SOFTMMA_ARCH", cases[i].given, 1);
        GIVES(hipSuccess, hipGetDeviceProperties(&device, 0));
        GIVES(hipSuccess,
              hipDeviceGetAttribute(&shared, hipDeviceAttributeMaxSharedMemoryPerBlock, 0));
        ck_assert_str_eq(device.gcnArchName, cases[i].arch);
        ck_assert(device.warpSize == cases[i].wave && shared == cases[i].shared);
        ck_assert(device.major == cases[i].major && device.minor == cases[i].minor);
    }
    int peer = 1;
    GIVES(hipSuccess, hipDeviceCanAccessPeer(&peer, 0, 0));
    ck_assert_int_eq(peer, 0);
    GIVES(hipErrorInvalidDevice, hipSetDevice(1));

    int count;
    setenv("SOFTMMA_ARCH", "gfx1", 1);
    GIVES(hipErrorNoDevice, hipGetDeviceCount(&count));
    ck_assert_int_eq(count, 0);
    unsetenv("SOFTMMA_ARCH");
}
END_TEST

START_TEST(copies_stay_within_an_allocation) {
    char *device, host[8] = "abcdefg";
    GIVES(hipSuccess, hipMalloc((void **)&device, 6));
    GIVES(hipSuccess, hipMemsetD16(device, '-' * 0x101, 3));
    GIVES(hipErrorInvalidValue, hipMemcpy(device + 1, host, 6, hipMemcpyHostToDevice));
    GIVES(hipErrorInvalidValue, hipMemcpy(host, device, 7, hipMemcpyDeviceToHost));
    GIVES(hipErrorInvalidValue, hipMemsetD32(device, 0, 2));
    GIVES(hipErrorInvalidPitchValue, hipMemcpy2D(device, 1, host, 2, 2, 2, hipMemcpyDefault));
    GIVES(hipSuccess, hipMemcpy2D(device, 4, host, 2, 2, 2, hipMemcpyDefault));
    GIVES(hipSuccess, hipMemcpyDtoH(host, device, 6));
    ck_assert_str_eq(host, "ab--cdg");

    GIVES(hipErrorInvalidPitchValue, hipPeekAtLastError());
    GIVES(hipErrorInvalidPitchValue, hipGetLastError());
    GIVES(hipSuccess, hipGetLastError());
}
END_TEST

START_TEST(allocations_are_known_until_freed) {
    char *device, own[4];
    hipPointerAttribute_t found;
    GIVES(hipErrorOutOfMemory, hipMalloc((void **)&device, SIZE_MAX));
    GIVES(hipSuccess, hipMalloc((void **)&device, 10));
    GIVES(hipSuccess, hipPointerGetAttributes(&found, device + 9));
    ck_assert(found.type == hipMemoryTypeDevice && (uintptr_t)device % 256 == 0);
    GIVES(hipSuccess, hipPointerGetAttributes(&found, device + 10));
    ck_assert(found.type == hipMemoryTypeUnregistered);
    GIVES(hipErrorInvalidValue, hipFree(device + 1));
    GIVES(hipSuccess, hipDeviceReset());
    GIVES(hipErrorInvalidValue, hipFree(device));

    GIVES(hipSuccess, hipHostRegister(own, sizeof own, 0));
    GIVES(hipErrorHostMemoryAlreadyRegistered, hipHostRegister(own + 1, 1, 0));
    GIVES(hipErrorInvalidValue, hipFree(own));
    GIVES(hipSuccess, hipHostUnregister(own));
    GIVES(hipErrorHostMemoryNotRegistered, hipHostUnregister(own));
}
END_TEST

static void count_call(void *calls) {
    ++*(int *)calls;
}

START_TEST(streams_finish_their_work_and_events_time_it) {
    hipStream_t stream;
    hipEvent_t start, stop;
    float milliseconds = -1;
    int calls = 0;
    GIVES(hipSuccess, hipStreamCreate(&stream));
    GIVES(hipSuccess, hipEventCreate(&start));
    GIVES(hipSuccess, hipEventCreate(&stop));
    GIVES(hipSuccess, hipEventRecord(start, stream));
    GIVES(hipSuccess, hipLaunchHostFunc(stream, count_call, &calls));
    GIVES(hipErrorInvalidHandle, hipEventElapsedTime(&milliseconds, start, stop));
    GIVES(hipSuccess, hipEventRecord(stop, stream));
    GIVES(hipSuccess, hipEventElapsedTime(&milliseconds, start, stop));
    ck_assert(calls == 1 && milliseconds >= 0);
    GIVES(hipSuccess, hipEventDestroy(start));
    GIVES(hipSuccess, hipEventDestroy(stop));
    GIVES(hipSuccess, hipStreamDestroy(stream));
    GIVES(hipErrorInvalidHandle, hipStreamDestroy(NULL));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_environment_names_the_device);
    tcase_add_test(tests, copies_stay_within_an_allocation);
    tcase_add_test(tests, allocations_are_known_until_freed);
    tcase_add_test(tests, streams_finish_their_work_and_events_time_it);
}
