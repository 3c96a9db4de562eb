/* Runs during the build, and lists AMD's architectures for softmma-hipcc: on each line a name,
 * the lanes of its wave, and its products. */
#include <softmma/op.h>

#include <stdio.h>
#include <string.h>

int main(void) {
    const softmma_arch *arch;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++)
        if (strncmp(arch->name, "gfx", 3) == 0)
            printf("%s %d %s\n", arch->name, arch->wave, arch->products);
    return fflush(stdout) != 0;
}
