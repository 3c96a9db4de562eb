/* The few HIP calls that the CUDA driver spells differently. */
#include "runtime.h"

#include <pthread.h>
#include <stdio.h>

enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76, INVALID_DEVICE = 101, MAX_DEVICES = 256 };

/* A process has one driver. A device's ordinal serves as its CUdevice. */
static struct {
    int (*attribute)(int *value, int attribute, int device);
    int (*retain_primary_context)(void **context, int device);
    int (*get_context)(void **context);
    int (*set_context)(void *context);
    int (*error_name)(int error, const char **name);
    bool bound;
    void *contexts[MAX_DEVICES]; /* kept to the end, as CUDA's own runtime keeps them */
} driver;
static pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;

/* A CUDA thread has a current context, or none, in place of a current device. This number stands
 * for what it had when it was last asked. */
enum { FORMER_CONTEXT = -1 };
static _Thread_local void *former_context;

static int get_device(int *device) {
    *device = FORMER_CONTEXT;
    return driver.get_context(&former_context);
}

static int set_device(int device) {
    if (device == FORMER_CONTEXT) return driver.set_context(former_context);
    if (device >= MAX_DEVICES) return INVALID_DEVICE;
    pthread_mutex_lock(&driver_lock);
    void **context = &driver.contexts[device];
    int error = *context ? SMM_HIP_SUCCESS : driver.retain_primary_context(context, device);
    pthread_mutex_unlock(&driver_lock);
    return error ? error : driver.set_context(*context);
}

static const char *error_name(int error) {
    const char *name;
    return driver.error_name(error, &name) ? "an unknown error" : name;
}

static int properties(smm_properties *properties, int device) {
    int major = 0, minor = 0;
    int error = driver.attribute(&major, CAPABILITY_MAJOR, device);
    if (!error) error = driver.attribute(&minor, CAPABILITY_MINOR, device);
    (void)snprintf(properties->bytes, sizeof properties->bytes, "sm_%d%d", major, minor);
    return error;
}

void smm_cuda_forward(smm_runtime *runtime, void *library, const char **missing) {
    pthread_mutex_lock(&driver_lock);
    if (!driver.bound) {
        smm_bind(&driver.attribute, library, "cuDeviceGetAttribute", missing);
        smm_bind(&driver.retain_primary_context, library, "cuDevicePrimaryCtxRetain", missing);
        smm_bind(&driver.get_context, library, "cuCtxGetCurrent", missing);
        smm_bind(&driver.set_context, library, "cuCtxSetCurrent", missing);
        smm_bind(&driver.error_name, library, "cuGetErrorName", missing);
        driver.bound = !*missing;
    }
    pthread_mutex_unlock(&driver_lock);
    runtime->get_device = get_device;
    runtime->set_device = set_device;
    runtime->error_name = error_name;
    runtime->properties = properties;
}
