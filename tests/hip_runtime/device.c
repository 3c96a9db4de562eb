/* The device's figures, its contexts, the library's two names, and threads and forks. */
#include "calls.h"

#include <dlfcn.h>
#include <hip/hip_deprecated.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

/* From ROCm's table of specifications. HIP counts RDNA's compute units in pairs. */
START_TEST(each_card_has_its_own_figures) {
    static const struct {
        const char *arch;
        int processors, gib, l2_mib, vgpr_kib;
    } cards[] = {{"gfx90a", 110, 64, 8, 512},    {"gfx942", 304, 192, 4, 512},
                 {"gfx950", 256, 288, 4, 512},   {"gfx1100", 96 / 2, 24, 6, 768},
                 {"gfx1102", 32 / 2, 8, 2, 512}, {"gfx1201", 64 / 2, 16, 8, 768}};
    for (int i = 0; i < COUNT(cards); i++) {
        setenv("SOFTMMA_ARCH", cards[i].arch, 1);
        hipDeviceProp_t now;
        hipDeviceProp_tR0000 before;
        WORKS(hipGetDeviceProperties(&now, 0));
        WORKS(hipGetDevicePropertiesR0000(&before, 0));
        ck_assert_int_eq(now.multiProcessorCount, cards[i].processors);
        ck_assert_uint_eq(now.totalGlobalMem >> 30, cards[i].gib);
        ck_assert_int_eq(now.l2CacheSize >> 20, cards[i].l2_mib);
        ck_assert_int_eq(4 * now.regsPerBlock >> 10, cards[i].vgpr_kib);
        ck_assert_str_eq(strtok(before.gcnArchName, ":"), cards[i].arch);
        ck_assert(before.totalGlobalMem == now.totalGlobalMem && before.warpSize == now.warpSize);
    }
    unsetenv("SOFTMMA_ARCH");
    int value;
    GIVES(hipErrorInvalidValue, hipDeviceGetAttribute(&value, (hipDeviceAttribute_t)5000, 0));
}
END_TEST

START_TEST(contexts_stack_up) {
    hipCtx_t primary, made, current;
    WORKS(hipDevicePrimaryCtxRetain(&primary, 0));
    WORKS(hipCtxCreate(&made, 0, 0));
    WORKS(hipCtxGetCurrent(&current));
    ck_assert(current == made && made != primary);
    WORKS(hipCtxDestroy(made));
    WORKS(hipCtxGetCurrent(&current));
    ck_assert(current == primary);
    GIVES(hipErrorInvalidContext, hipCtxPushCurrent(made));
    GIVES(hipErrorInvalidContext, hipCtxPopCurrent(&current));
}
END_TEST

START_TEST(stale_handles_are_errors) {
    hipStream_t stream = new_stream(0);
    hipEvent_t event = new_event();
    WORKS(hipStreamDestroy(stream));
    WORKS(hipEventDestroy(event));
    GIVES(hipErrorContextIsDestroyed, hipStreamSynchronize(stream));
    GIVES(hipErrorContextIsDestroyed, hipLaunchHostFunc(stream, step, "a"));
    GIVES(hipErrorInvalidHandle, hipEventRecord(event, NULL));
    GIVES(hipErrorInvalidHandle, hipModuleUnload((hipModule_t)&event));
    GIVES(hipErrorInvalidDeviceFunction,
          hipLaunchKernel(&event, (dim3){1, 1, 1}, (dim3){1, 1, 1}, NULL, 0, NULL));
    ck_assert_str_eq(trail(), "");
}
END_TEST

START_TEST(functions_are_found_by_name) {
    hipDriverProcAddressQueryResult result;
    void *self = dlopen(NULL, RTLD_LAZY), *found;
    WORKS(hipGetProcAddress("hipGetDeviceProperties", &found, 600, 0, &result));
    ck_assert_ptr_eq(found, dlsym(self, "hipGetDevicePropertiesR0600"));
    WORKS(hipGetProcAddress("hipGetDeviceProperties", &found, 507, 0, &result));
    ck_assert_ptr_eq(found, dlsym(self, "hipGetDeviceProperties"));
    WORKS(hipGetProcAddress("hipMemcpy", &found, 700, hipEnablePerThreadDefaultStream, &result));
    ck_assert_ptr_eq(found, dlsym(self, "hipMemcpy_spt"));
    GIVES(hipErrorInvalidValue, hipGetProcAddress("malloc", &found, 600, 0, &result));
    ck_assert_int_eq(result, HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}
END_TEST

START_TEST(both_names_are_one_library) {
    void *six = dlopen("libamdhip64.so.6", RTLD_NOW), *seven = dlopen("libamdhip64.so.7", RTLD_NOW);
    ck_assert(six && six == seven);

    /* A program that links AMD's libhiprtc too must get that one's functions. */
    ck_assert(!dlsym(six, "hiprtcVersion") && dlvsym(six, "hiprtcVersion", "hip_4.2"));
}
END_TEST

static atomic_bool enough;

static void *churn(void *failures) {
    for (int round = 0; !enough; round++) {
        int *memory, seen = -1;
        *(int *)failures +=
            hipMalloc((void **)&memory, sizeof *memory) || hipMemsetD32(memory, round, 1) ||
            hipMemcpyDtoH(&seen, memory, sizeof seen) || hipFree(memory) || seen != round;
    }
    return NULL;
}

START_TEST(a_child_of_busy_threads_can_call) {
    pthread_t threads[3];
    int failures[COUNT(threads)] = {0};
    for (int i = 0; i < COUNT(threads); i++)
        ck_assert(!pthread_create(&threads[i], NULL, churn, &failures[i]));
    for (int i = 0; i < 20; i++) {
        void *memory;
        pid_t child = fork();
        if (!child) _exit(hipMalloc(&memory, 1) || hipFree(memory));
        int status;
        ck_assert(waitpid(child, &status, 0) == child && status == 0);
    }
    enough = true;
    for (int i = 0; i < COUNT(threads); i++)
        ck_assert(!pthread_join(threads[i], NULL) && !failures[i]);
}
END_TEST

static void *synchronize(void *result) {
    *(hipError_t *)result = hipDeviceSynchronize();
    return NULL;
}

static void wait_for_another_thread(void *result) {
    pthread_t thread;
    if (!pthread_create(&thread, NULL, synchronize, result)) pthread_join(thread, NULL);
}

START_TEST(a_host_function_may_wait_for_a_thread_that_calls) {
    hipError_t result = hipErrorUnknown;
    WORKS(hipLaunchHostFunc(NULL, wait_for_another_thread, &result));
    WORKS(result);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_card_has_its_own_figures);
    tcase_add_test(tests, contexts_stack_up);
    tcase_add_test(tests, stale_handles_are_errors);
    tcase_add_test(tests, functions_are_found_by_name);
    tcase_add_test(tests, both_names_are_one_library);
    tcase_add_test(tests, a_child_of_busy_threads_can_call);
    tcase_add_test(tests, a_host_function_may_wait_for_a_thread_that_calls);
}
