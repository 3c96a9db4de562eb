/* Loads the library by the name that it is given, as a prebuilt program does, and prints what
 * depends on that. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static void *library;

static int call(const char *name, int *argument) {
    int (*function)(int *);
    void *address = dlsym(library, name);
    memcpy((void *)&function, (void *)&address, sizeof address);
    return function(argument);
}

int main(int count, char **arguments) {
    if (count != 2 || !(library = dlopen(arguments[1], RTLD_NOW))) return 2;
    int version, lacking = call("hipProfilerStart", NULL), again = call("hipProfilerStart", NULL);
    call("hipRuntimeGetVersion", &version);
    printf("%d %d %d %d\n", version / 100000, lacking, again, call("hipGetLastError", NULL));
    return 0;
}
