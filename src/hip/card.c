#include "card.h"

#include "../status.h"
#include "device/launch.h"
#include "naming.h"
#include "runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* HIP takes under 2^32 threads in a launch, and a block has up to 2^8. */
#define MAX_D_IMAGES 0x1p24
#define MAX_INPUT_IMAGES 0x1p31

/* A launch this long ends well before a desktop's watchdog, and progress is told after it. */
#define PRODUCTS_PER_LAUNCH 0x1p38

enum { CUDA_FOR_PTX87 = 12080 };

struct smm_card {
    softmma_device device;
    char name[256], driver[48];
    smm_runtime runtime;
    int ordinal, version;
    pthread_mutex_t lock;     /* over `modules` */
    void *modules[SMM_PARTS]; /* loaded when first needed */
};

/* The status of a call to the runtime, made in order to `aim`. */
static softmma_status called(const smm_card *card, const char *aim, int error) {
    if (error == SMM_HIP_SUCCESS) return SOFTMMA_OK;
    return SMM_FAIL(error == SMM_HIP_OUT_OF_MEMORY ? SOFTMMA_NO_MEMORY : SOFTMMA_DEVICE_FAILED,
                    "GPU %d failed to %s: %s", card->ordinal, aim, card->runtime.error_name(error));
}

/* ---- Opening and closing ---- */

static softmma_status name_driver(smm_card *card) {
    SMM_TRY(called(card, "give its driver's version", card->runtime.version(&card->version)));
    int v = card->version;
    if (card->runtime.cuda)
        (void)snprintf(card->driver, sizeof card->driver, "CUDA %d.%d", v / 1000, v % 1000 / 10);
    else
        (void)snprintf(card->driver, sizeof card->driver, "HIP %d.%d.%d", v / 10000000,
                       v / 100000 % 100, v % 100000);
    return SOFTMMA_OK;
}

extern char **environ;

/* ROCm names a card as HSA_OVERRIDE_GFX_VERSION says, or as that with _NODE after it does. HIP does
 * not tell a card's node, so any of them counts. */
static softmma_status check_name_is_own(const smm_card *card) {
    static const char prefix[] = "HSA_OVERRIDE_GFX_VERSION";
    if (card->runtime.cuda || card->runtime.simulated) return SOFTMMA_OK;
    for (char **variable = environ; variable && *variable; variable++) {
        if (strncmp(*variable, prefix, strlen(prefix)) != 0) continue;
        const char *rest = *variable + strlen(prefix);
        rest += strspn(rest, "_0123456789");
        if (rest[0] == '=' && rest[1])
            return SMM_FAIL(SOFTMMA_NO_DEVICE,
                            "%.60s can make a GPU report another's architecture, so its results "
                            "would bear the wrong name; unset it",
                            *variable);
    }
    return SOFTMMA_OK;
}

static softmma_status identify(smm_card *card) {
    const smm_runtime *runtime = &card->runtime;
    SMM_TRY(smm_runtime_load(&card->runtime));
    SMM_TRY(check_name_is_own(card));
    if (card->ordinal >= runtime->devices)
        return SMM_FAIL(SOFTMMA_NO_DEVICE, "there is no GPU %d; the last is GPU %d", card->ordinal,
                        runtime->devices - 1);

    smm_properties properties = {0};
    SMM_TRY(called(card, "give its name",
                   runtime->device_name(card->name, sizeof card->name - 1, card->ordinal)));
    SMM_TRY(called(card, "give its properties", runtime->properties(&properties, card->ordinal)));
    const char *arch = properties.bytes + runtime->arch_offset;
    card->device = (softmma_device){card->name, card->driver, .simulated = runtime->simulated};
    if (softmma_arch_find(arch, &card->device.arch) != SOFTMMA_OK)
        return SMM_FAIL(SOFTMMA_NO_DEVICE, "GPU %d (%s) is %.40s, of which softmma has no model%s",
                        card->ordinal, card->name, arch,
                        runtime->devices > 1 ? "; try another device number" : "");
    return name_driver(card);
}

softmma_status smm_card_open(smm_card **card, int ordinal) {
    if (ordinal < 0) return SMM_INVALID("GPUs are numbered from 0, not %d", ordinal);
    smm_card *made = malloc(sizeof *made);
    if (!made) return SMM_NO_MEMORY("a context");
    *made = (smm_card){.ordinal = ordinal, .lock = PTHREAD_MUTEX_INITIALIZER};
    softmma_status status = identify(made);
    if (status == SOFTMMA_OK)
        *card = made;
    else
        free(made);
    return status;
}

/* Makes the card the thread's current device. To undo that, set the `former` one. */
static int enter(const smm_card *card, int *former) {
    int error = card->runtime.get_device(former);
    return error ? error : card->runtime.set_device(card->ordinal);
}

void smm_card_close(smm_card *card) {
    for (int i = 0, former; i < SMM_PARTS; i++)
        if (card->modules[i] && enter(card, &former) == SMM_HIP_SUCCESS) {
            card->runtime.unload_module(card->modules[i]);
            card->runtime.set_device(former);
        }
    pthread_mutex_destroy(&card->lock);
    free(card);
}

const softmma_device *smm_card_device(const smm_card *card) {
    return &card->device;
}

/* ---- Kernels ---- */

static const char *module_image(const smm_wave *wave) {
    const smm_module *module = smm_modules;
    while (module->arch && (module->part != smm_part_of(&wave->desc) ||
                            strcmp(module->arch, wave->desc.instruction->arch->name) != 0))
        module++;
    return module->image;
}

softmma_status smm_card_check(const smm_card *card, const smm_wave *wave) {
    const softmma_arch *arch = wave->desc.instruction->arch;
    if (arch != card->device.arch)
        return SMM_FAIL(SOFTMMA_NO_DEVICE, "GPU %d (%s) is %s, not %s", card->ordinal, card->name,
                        card->device.arch->name, arch->name);
    if (!smm_has_kernel(wave->desc.instruction) || !module_image(wave))
        return SMM_UNSUPPORTED("the hip backend has no kernel for %s on %s",
                               wave->desc.instruction->name, arch->name);
    if (smm_part_of(&wave->desc) == SMM_PART_PTX87 && card->runtime.cuda &&
        card->version < CUDA_FOR_PTX87)
        return SMM_UNSUPPORTED("%s takes a driver for CUDA 12.8 or later, and this one is for %s",
                               wave->desc.instruction->name, card->driver);
    return SOFTMMA_OK;
}

static softmma_status find_kernel(smm_card *card, const smm_wave *wave, const char *name,
                                  void **kernel) {
    pthread_mutex_lock(&card->lock);
    void **kept = &card->modules[smm_part_of(&wave->desc)], *module = *kept;
    int error = module ? SMM_HIP_SUCCESS : card->runtime.load_module(&module, module_image(wave));
    if (!error) *kept = module;
    pthread_mutex_unlock(&card->lock);
    SMM_TRY(called(card, "load softmma's kernels", error));
    return called(card, "find a kernel", card->runtime.find_kernel(kernel, module, name));
}

/* ---- Running ---- */

/* A double is exact up to the limits, and cannot overflow past them. */
static double image_count(const smm_chains *c, softmma_operand operand) {
    bool of_b = operand == SOFTMMA_B || operand == SOFTMMA_SCALE_B;
    return (double)c->batch * (double)(of_b ? c->cols : c->rows) *
           (double)(operand == SOFTMMA_D ? c->cols : c->depth);
}

softmma_status smm_chains_check(const smm_chains *c) {
    if (image_count(c, SOFTMMA_D) < MAX_D_IMAGES && image_count(c, SOFTMMA_A) < MAX_INPUT_IMAGES &&
        image_count(c, SOFTMMA_B) < MAX_INPUT_IMAGES)
        return SOFTMMA_OK;
    return SMM_UNSUPPORTED("one call to the hip backend takes under 2^24 register images of D, and "
                           "under 2^31 of A and of B");
}

size_t smm_chains_bytes(const smm_chains *c, softmma_operand operand) {
    return (size_t)image_count(c, operand) * smm_image_words(&c->wave->layouts[operand]) *
           sizeof(uint32_t);
}

static softmma_status launch(const smm_card *card, const smm_chains *c, void *kernel,
                             int64_t blocks, smm_launch *argument) {
    return called(card, "launch a kernel",
                  card->runtime.launch(kernel, (unsigned)blocks, 1, 1,
                                       SMM_BLOCK_WAVES * c->wave->desc.wave, 1, 1, 0, NULL,
                                       (void *[]){argument}, NULL));
}

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

/* Takes every chain through the steps that `argument` names, and waits. */
static softmma_status advance(smm_card *card, smm_chains *c, smm_launch *argument) {
    const softmma_instruction *instruction = c->wave->desc.instruction;
    int64_t blocks =
        smm_ceil_div(c->batch * c->rows * c->cols, smm_is_wgmma(instruction) ? 1 : SMM_BLOCK_WAVES);
    int64_t tiles = c->batch * smm_ceil_div(c->rows * instruction->m, 2 * SMM_WAVE_TILE) *
                    smm_ceil_div(c->cols * instruction->n, 2 * SMM_WAVE_TILE);
    char name[SMM_KERNEL_NAME_BYTES];
    smm_kernel_name(name, c->tiled ? "tiled" : "chain", instruction);
    const char *narrow_name = c->narrowed == SOFTMMA_F16 ? "narrow_f16" : "narrow_bf16";
    void *kernel, *narrow = NULL;
    SMM_TRY(find_kernel(card, c->wave, name, &kernel));
    if (c->narrowed) SMM_TRY(find_kernel(card, c->wave, narrow_name, &narrow));

    double start = now();
    SMM_TRY(launch(card, c, kernel, c->tiled ? tiles : blocks, argument));
    if (narrow) SMM_TRY(launch(card, c, narrow, blocks, argument));
    SMM_TRY(called(card, "run a kernel", card->runtime.synchronize()));
    c->seconds += now() - start;
    return SOFTMMA_OK;
}

static smm_launch argument_for(const smm_chains *c, uint32_t *const images[SMM_OPERANDS]) {
    const smm_wave *wave = c->wave;
    return (smm_launch){.a = images[SOFTMMA_A],
                        .b = images[SOFTMMA_B],
                        .index = images[SOFTMMA_INDEX],
                        .scale_a = images[SOFTMMA_SCALE_A],
                        .scale_b = images[SOFTMMA_SCALE_B],
                        .d = images[SOFTMMA_D],
                        .batch = (uint32_t)c->batch,
                        .rows = (uint32_t)c->rows,
                        .cols = (uint32_t)c->cols,
                        .depth = (uint32_t)c->depth,
                        .variant = smm_variant(&wave->desc),
                        .fp16_ovfl = !!(wave->desc.flags & SOFTMMA_FP16_OVFL),
                        .a_registers = wave->layouts[SOFTMMA_A].shape.registers,
                        .b_registers = wave->layouts[SOFTMMA_B].shape.registers,
                        .d_registers = wave->layouts[SOFTMMA_D].shape.registers};
}

static softmma_status compute(smm_card *card, smm_chains *c, uint32_t *const images[SMM_OPERANDS]) {
    double products = image_count(c, SOFTMMA_D) * smm_wave_products(c->wave);
    int64_t steps = c->narrowed ? 1 : 1 + (int64_t)(PRODUCTS_PER_LAUNCH / products);
    smm_launch argument = argument_for(c, images);
    for (; argument.first_step < c->depth; argument.first_step = argument.end_step) {
        if (c->progress && c->progress(c->progress_user, argument.first_step / (double)c->depth))
            return SMM_FAIL(SOFTMMA_CANCELLED, "cancelled by the progress callback");
        argument.end_step = (uint32_t)smm_min64(c->depth, argument.first_step + steps);
        SMM_TRY(advance(card, c, &argument));
    }
    return SOFTMMA_OK;
}

/* `offsets` say where each operand's images begin in `memory`, and then where they end. */
static softmma_status run_in(smm_card *card, smm_chains *c, char *memory, const size_t *offsets) {
    uint32_t *images[SMM_OPERANDS];
    for (int x = 0; x < SMM_OPERANDS; x++) {
        images[x] = (uint32_t *)(memory + offsets[x]);
        size_t bytes = offsets[x + 1] - offsets[x];
        if (bytes)
            SMM_TRY(called(card, "take the operands",
                           card->runtime.upload(images[x], c->inputs[x], bytes)));
    }
    SMM_TRY(compute(card, c, images));
    return called(
        card, "hand back the results",
        card->runtime.download(c->results, images[SOFTMMA_D], smm_chains_bytes(c, SOFTMMA_D)));
}

static softmma_status allocate_and_run(smm_card *card, smm_chains *c) {
    size_t offsets[SMM_OPERANDS + 1] = {0};
    for (softmma_operand x = SOFTMMA_A; smm_is_operand(x); x++)
        offsets[x + 1] = offsets[x] + smm_chains_bytes(c, x);
    void *memory;
    SMM_TRY(
        called(card, "allocate memory", card->runtime.allocate(&memory, offsets[SMM_OPERANDS])));
    softmma_status status = run_in(card, c, memory, offsets);
    card->runtime.release(memory);
    return status;
}

softmma_status smm_card_run(smm_card *card, smm_chains *chains) {
    int former;
    SMM_TRY(called(card, "become the current device", enter(card, &former)));
    softmma_status status = allocate_and_run(card, chains);
    card->runtime.set_device(former);
    return status;
}

/* ---- The caller's own kernels ---- */

static softmma_status launch_in(const smm_card *card, const softmma_launch *l, void *kernel,
                                void *memory) {
    const smm_runtime *runtime = &card->runtime;
    SMM_TRY(called(card, "take the data", runtime->upload(memory, l->data, l->bytes)));
    SMM_TRY(called(card, "launch a kernel",
                   runtime->launch(kernel, l->blocks, 1, 1, l->threads, 1, 1, 0, NULL,
                                   (void *[]){&memory}, NULL)));
    SMM_TRY(called(card, "run a kernel", runtime->synchronize()));
    return called(card, "hand back the data", runtime->download(l->data, memory, l->bytes));
}

static softmma_status launch_from(const smm_card *card, const softmma_launch *l, void *module) {
    void *kernel, *memory;
    SMM_TRY(called(card, "find a kernel", card->runtime.find_kernel(&kernel, module, l->kernel)));
    SMM_TRY(called(card, "allocate memory", card->runtime.allocate(&memory, l->bytes)));
    softmma_status status = launch_in(card, l, kernel, memory);
    card->runtime.release(memory);
    return status;
}

static softmma_status load_and_launch(const smm_card *card, const softmma_launch *l) {
    void *module;
    SMM_TRY(called(card, "load a module", card->runtime.load_module(&module, l->image)));
    softmma_status status = launch_from(card, l, module);
    card->runtime.unload_module(module);
    return status;
}

softmma_status smm_card_launch(const smm_card *card, const softmma_launch *l) {
    int former;
    SMM_TRY(called(card, "become the current device", enter(card, &former)));
    softmma_status status = load_and_launch(card, l);
    card->runtime.set_device(former);
    return status;
}
