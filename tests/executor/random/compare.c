/* Runs each kernel of a random program on the host and on the executor, and prints where they
 * differ. The status is 1 if they do.
 *
 *     compare SEED ARCH HOST.so CODE_OBJECT... */
#include "../../../executor/executor.h"
#include "inputs.h"

#include <ctype.h>
#include <dlfcn.h>
#include <softmma/softmma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_OBJECTS = 8, MOST_OBJECT_BYTES = 1 << 26, STACK_BYTES = 1 << 16 };

static struct {
    inputs in;
    outputs out;
    _Alignas(16) uint8_t memory[THREADS * OWN_BYTES];
} host, device;

static _Noreturn void give_up(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(2);
}

/* ---- The host ---- */

description descriptions[SLOTS];
unsigned host_group, host_item;

static host_kernel *running;
static ucontext_t caller, turns[ITEMS];

void host_barrier(void) {
    const unsigned item = host_item;
    host_item = (item + 1) % ITEMS;
    swapcontext(&turns[item], &turns[host_item]);
}

/* When the first thread returns, all the others have passed their last statement. */
static void run_thread(void) {
    for (unsigned group = 0; group < GROUPS; group++) {
        host_group = group;
        running(&host.in, &host.out, host.memory);
        host_barrier();
    }
}

static void prepare_thread(unsigned item) {
    static char stacks[ITEMS][STACK_BYTES];
    getcontext(&turns[item]);
    turns[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = STACK_BYTES};
    turns[item].uc_link = &caller;
    makecontext(&turns[item], run_thread, 0);
}

static void run_on_host(host_kernel *kernel) {
    memset(&host.out, 0xcd, sizeof host.out);
    memset(descriptions, 0, sizeof descriptions);
    for (unsigned item = 0; item < ITEMS; item++)
        prepare_thread(item);
    running = kernel;
    host_item = 0;
    swapcontext(&caller, &turns[0]);
}

/* ---- The executor ---- */

typedef struct build {
    const char *path;
    smx_object *object;
    smx_program *program;
} build;

static build load(const char *path, const smx_target *target) {
    static char bytes[MOST_OBJECT_BYTES];
    FILE *file = fopen(path, "rb");
    if (!file) give_up(path, "cannot be read");
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);

    smx_error error;
    smx_object *object = smx_object_load(bytes, size, target, &error);
    smx_program *program = object ? smx_program_create(object, &error) : NULL;
    if (!program) give_up(path, error.message);
    return (build){path, object, program};
}

static bool find(void *context, uint64_t address, smx_region *region) {
    (void)context;
    *region = (smx_region){.range = {(char *)&device, sizeof device}};
    return address - (uintptr_t)&device < sizeof device;
}

static bool run_on_executor(const build *b, const char *name, uint64_t seed, smx_error *error) {
    memset(&device.out, 0xcd, sizeof device.out);
    void *pointers[] = {&device.in, &device.out, device.memory};
    const smx_launch launch = {
        .program = b->program,
        .kernel = smx_object_kernel(b->object, name),
        .shape = {.grid = {THREADS, 1, 1}, .block = {ITEMS, 1, 1}},
        .parameters = {.each = (void *[]){&pointers[0], &pointers[1], &pointers[2]}},
        .host = {.find = find},
        .stack_bytes = 1 << 14,
        .resident_groups = GROUPS,
        .seed = seed,
    };
    return smx_run(&launch, error);
}

/* ---- Comparing ---- */

static bool is_nan(const uint8_t *element, const description *about) {
    uint64_t bits = 0;
    memcpy(&bits, element, about->element_bytes);
    return (bits & ~(UINT64_C(1) << (8 * about->element_bytes - 1))) > about->infinity;
}

static bool agree(int thread, int n) {
    const description *about = &descriptions[n];
    const uint8_t *a = host.out.slots[thread][n].bytes, *b = device.out.slots[thread][n].bytes;
    if (!about->source) /* no thread came that way */
        return !memcmp(a, b, sizeof(slot));
    for (int i = 0; i < about->elements; i++, a += about->element_bytes, b += about->element_bytes)
        if (memcmp(a, b, about->element_bytes) != 0 &&
            !(about->infinity && is_nan(a, about) && is_nan(b, about)))
            return false;
    return true;
}

static void print_value(const char *label, const outputs *out, int thread, int n) {
    const description *about = &descriptions[n];
    const uint8_t *element = out->slots[thread][n].bytes;
    printf("    %-8s", label);
    for (int i = 0; i < about->elements; i++, element += about->element_bytes) {
        printf(" 0x");
        for (int byte = about->element_bytes - 1; byte >= 0; byte--)
            printf("%02x", element[byte]);
    }
    printf("\n");
}

static void print_operands(int thread, const char *source) {
    bool printed[SLOTS] = {false};
    for (const char *v = source; (v = strchr(v, 'v')); v++) {
        const long n = isdigit(v[1]) ? strtol(v + 1, NULL, 10) : SLOTS;
        if (n >= SLOTS || printed[n]) continue;
        char label[24];
        snprintf(label, sizeof label, "v%ld", n);
        print_value(label, &host.out, thread, (int)n);
        printed[n] = true;
    }
}

static void print_difference(const build *b, const char *kernel, int thread, int n) {
    const description *about = &descriptions[n];
    const char *source = about->source ? about->source : "what the host never reached";
    printf("%s: %s, thread %d, line %d: v%d = %s\n", b->path, kernel, thread, about->line, n,
           source);
    print_operands(thread, source);
    print_value("host", &host.out, thread, n);
    print_value("executor", &device.out, thread, n);
}

/* Prints the earliest value that differs, since later ones may only follow from it. */
static bool check(const build *b, const char *kernel, uint64_t seed) {
    smx_error error;
    if (!run_on_executor(b, kernel, seed, &error)) {
        printf("%s: %s\n", b->path, error.message);
        return false;
    }
    int first = SLOTS, its_thread = 0;
    for (int thread = 0; thread < THREADS; thread++)
        for (int n = 0; n < first; n++)
            if (!descriptions[n].is_input && !agree(thread, n)) {
                first = n;
                its_thread = thread;
            }
    if (first < SLOTS) print_difference(b, kernel, its_thread, first);
    return first == SLOTS;
}

static smx_target target_named(const char *name) {
    const softmma_arch *arch;
    smx_target target;
    smx_error error;
    if (softmma_arch_find(name, &arch) != SOFTMMA_OK || !smx_target_of(arch, &target, &error))
        give_up(name, "is no target of the executor");
    return target;
}

int main(int argc, char **argv) {
    const int count = argc - 4;
    if (count < 1 || count > MOST_OBJECTS)
        give_up("usage", "compare SEED ARCH HOST.so CODE_OBJECT...");
    const uint64_t seed = strtoull(argv[1], NULL, 10);
    const smx_target target = target_named(argv[2]);
    void *library = dlopen(argv[3], RTLD_NOW);
    if (!library) give_up(argv[3], dlerror());
    build builds[MOST_OBJECTS];
    for (int i = 0; i < count; i++)
        builds[i] = load(argv[4 + i], &target);

    draw_inputs(&host.in, seed);
    device.in = host.in;
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool all_agree = true;
    const smx_kernel *kernel;
    for (size_t k = 0; (kernel = smx_object_kernel_at(builds[0].object, k)); k++) {
        run_on_host((host_kernel *)dlsym(library, kernel->name));
        for (int i = 0; i < count; i++)
            all_agree &= check(&builds[i], kernel->name, seed);
    }

    for (int i = 0; i < count; i++) {
        smx_program_destroy(builds[i].program);
        smx_object_destroy(builds[i].object);
    }
    return !all_agree;
}
