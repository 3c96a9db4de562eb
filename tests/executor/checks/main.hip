/* With a case's name, runs its wrong form. With none, runs every right form. */
#include "cases.hpp"

#include "endless.hpp"
#include "global_races.hpp"
#include "lds_races.hpp"
#include "unwritten.hpp"

static hipError_t run(const Case &c, bool wrong) {
    Memory m{};
    void *arguments[] = {&m};
    for (int **each : {&m.zeros, &m.fresh, &m.out})
        if (hipError_t error = hipMalloc(each, WORDS * sizeof(int))) return error;
    if (hipError_t error = hipMemset(m.zeros, 0, WORDS * sizeof(int))) return error;
    const auto *kernel = reinterpret_cast<const void *>(c.forms[wrong]);
    hipError_t error =
        c.is_cooperative
            ? hipLaunchCooperativeKernel(kernel, c.blocks, THREADS, arguments, 0, nullptr)
            : hipLaunchKernel(kernel, c.blocks, THREADS, arguments, 0, nullptr);
    if (error || !c.sequel) return error;
    int row[THREADS];
    c.sequel<<<1, THREADS>>>(m);
    if ((error = hipMemcpy(row, m.out, sizeof row, hipMemcpyDeviceToHost))) return error;
    return hipMemset(m.out, 0, sizeof row); /* so that only the copy can have reported */
}

int main(int argc, char **argv) {
    for (const auto &[name, c] : cases) {
        if (argc > 1 && name != argv[1]) continue;
        /* A second launch must add no report. */
        for (int i = 0; i < 2; i++)
            if (hipError_t error = run(c, argc > 1))
                return printf("%s", hipGetErrorName(error)) < 0;
    }
    return printf("hipSuccess") < 0;
}
