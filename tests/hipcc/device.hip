/* Prints the device, the target of the code that runs on it, and that code's wave. */
#include "check.hpp"

struct Description {
    char target[16];
    int wave;
};

__global__ void describe(Description *out) {
#ifdef __HIP_DEVICE_COMPILE__
    *out = {__amdgcn_processor__, int(__popcll(__ballot(1)))};
#else
    (void)out;
#endif
}

int main() {
    Buffer<Description> description(1);
    describe<<<1, 128>>>(description);
    finish();
    const char *name = device().gcnArchName;
    printf("%.*s %s %d\n", int(strcspn(name, ":")), name, description[0].target,
           description[0].wave);
}
