/* Writes the definition of a list of smm_module. It runs during the build:
 * `embed LIST FILE PART ARCH[,ARCH...] ...`, with three arguments for each module. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { ARGUMENTS = 3, LINE_BYTES = 32 };

/* Compilers read a string many times faster than a list of numbers. */
static bool print_image(int number, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    printf("static _Alignas(64) const char image_%d[] = \"", number);
    for (int byte, count = 0; (byte = getc(file)) != EOF; count++)
        printf("%s\\%o", count % LINE_BYTES ? "" : "\"\n\"", (unsigned)byte);
    puts("\";");
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

int main(int argc, char **argv) {
    puts("#include \"src/hip/modules.h\"");
    for (int i = 2; i + ARGUMENTS <= argc; i += ARGUMENTS)
        if (!print_image(i, argv[i])) {
            perror(argv[i]);
            return 1;
        }
    printf("const smm_module %s[] = {\n", argv[1]);
    for (int i = 2; i + ARGUMENTS <= argc; i += ARGUMENTS)
        for (char *arch = strtok(argv[i + 2], ","); arch; arch = strtok(NULL, ","))
            printf("    {\"%s\", SMM_PART_%s, image_%d},\n", arch, argv[i + 1], i);
    puts("    {0},\n};");
    return fflush(stdout) != 0;
}
