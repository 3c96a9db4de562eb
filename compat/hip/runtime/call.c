#include "call.h"

#include "embedder.h"

#include <dlfcn.h>
#include <pthread.h>

const smm_embedder *smm_hip_embedder;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A recursive mutex knows its owner by an id that a fork changes, so the depth is counted here. */
static _Thread_local int depth;

static _Thread_local smm_site site;

static const char *own_path = "";

int smm_hip_lock(void) {
    if (!depth++) pthread_mutex_lock(&lock);
    return depth;
}

void smm_hip_unlock(const int *held) {
    (void)held;
    if (!--depth) pthread_mutex_unlock(&lock);
}

bool smm_hip_enter_site(smm_site entered) {
    if (site.call) return false;
    site = entered;
    return true;
}

void smm_hip_leave_site(const bool *is_site) {
    if (*is_site) site = (smm_site){0};
}

smm_site smm_hip_site(void) {
    return site;
}

void smm_hip_call_out(hipHostFn_t function, void *user) {
    int held = depth;
    depth = 0;
    pthread_mutex_unlock(&lock);
    function(user);
    pthread_mutex_lock(&lock);
    depth = held;
}

static void before_fork(void) {
    smm_hip_lock();
}

static void after_fork(void) {
    smm_hip_unlock(NULL);
}

__attribute__((constructor)) static void start(void) {
    pthread_atfork(before_fork, after_fork, after_fork);
    Dl_info self;
    if (dladdr(&lock, &self)) own_path = self.dli_fname;
}

const char *smm_hip_own_path(void) {
    return own_path;
}

bool smm_hip_is_release_6(void) {
    const char *extension = strrchr(own_path, '.');
    return extension && strcmp(extension, ".6") == 0;
}
