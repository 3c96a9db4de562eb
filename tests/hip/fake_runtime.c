#include "fake_runtime.h"

#include "cli/probes/run.h"
#include "src/hip/device/launch.h"
#include "src/hip/device/narrow.h"
#include "src/hip/naming.h"

#include <stdlib.h>

/* As hip_runtime_api.h has them. */
enum { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, NO_DEVICE = 100, NOT_FOUND = 500, FAILURE = 719 };

fake_hip_state fake_hip;
static _Thread_local int current_device;

static bool fails(void) {
    if (fake_hip.countdown == 0) return false;
    return --fake_hip.countdown == 0;
}

static bool has_fault(const char *name) {
    const char *fault = getenv("FAKE_HIP_FAULT");
    return fault && strcmp(fault, name) == 0;
}

/* ---- Devices ---- */

int hipInit(unsigned flags) {
    return flags ? INVALID_VALUE : getenv("FAKE_HIP_ARCH") ? SUCCESS : NO_DEVICE;
}

int hipGetDeviceCount(int *count) {
    *count = 2;
    return SUCCESS;
}

int hipGetDevice(int *device) {
    *device = current_device;
    return SUCCESS;
}

int hipSetDevice(int device) {
    current_device = device;
    return SUCCESS;
}

int hipDeviceGetName(char *name, int bytes, int device) {
    (void)snprintf(name, bytes, "Fake %d", device);
    return fails() ? FAILURE : SUCCESS;
}

static int describe(char *properties, size_t bytes, size_t arch_offset) {
    memset(properties, 0, bytes);
    (void)snprintf(properties + arch_offset, 256, "%s:xnack-", getenv("FAKE_HIP_ARCH"));
    return fails() ? FAILURE : SUCCESS;
}

#ifdef SIMULATED
enum { VERSION = 60342134 };

int softmma_hip_is_simulated(void) {
    return 1;
}

int hipGetDevicePropertiesR0600(char *properties, int device) {
    (void)device;
    return describe(properties, 1472, 1160);
}
#else
enum { VERSION = 50221153 };

int hipGetDeviceProperties(char *properties, int device) {
    (void)device;
    return describe(properties, 792, 396);
}
#endif

int hipRuntimeGetVersion(int *version) {
    *version = VERSION;
    return fails() ? FAILURE : SUCCESS;
}

const char *hipGetErrorName(int error) {
    switch (error) {
    case OUT_OF_MEMORY: return "hipErrorOutOfMemory";
    case NO_DEVICE: return "hipErrorNoDevice";
    case FAILURE: return "hipErrorLaunchFailure";
    default: return "hipErrorUnknown";
    }
}

int hipDeviceSynchronize(void) {
    return fails() ? FAILURE : SUCCESS;
}

/* ---- Memory ---- */

int hipMalloc(void **memory, size_t bytes) {
    if (fails() || !(*memory = malloc(bytes))) return OUT_OF_MEMORY;
    fake_hip.buffers++;
    return SUCCESS;
}

int hipFree(void *memory) {
    fake_hip.buffers--;
    free(memory);
    return SUCCESS;
}

/* A copy that fails has done half its work. */
int hipMemcpyHtoD(void *to, const void *from, size_t bytes) {
    bool failed = fails();
    memcpy(to, from, failed ? bytes / 2 : bytes);
    return failed ? FAILURE : SUCCESS;
}

int hipMemcpyDtoH(void *to, const void *from, size_t bytes) {
    return hipMemcpyHtoD(to, from, bytes);
}

/* ---- Modules: a handle is the image, and a kernel is its name in there ---- */

int hipModuleLoadData(const void **module, const void *image) {
    if (fails()) return FAILURE;
    *module = image;
    fake_hip.modules++;
    return SUCCESS;
}

int hipModuleUnload(void *module) {
    (void)module;
    fake_hip.modules--;
    return SUCCESS;
}

/* A code object names its kernels before its section headers, whose offset is at byte 40. */
static size_t searchable_bytes(const char *image) {
    uint64_t bytes;
    memcpy(&bytes, image + 40, sizeof bytes);
    return image[0] == 0x7f ? bytes : strlen(image);
}

int hipModuleGetFunction(const char **kernel, const char *module, const char *name) {
    char entry[SMM_KERNEL_NAME_BYTES + 4];
    int length = snprintf(entry, sizeof entry, "%s%s", name, module[0] == 0x7f ? ".kd" : "(");
    *kernel = memmem(module, searchable_bytes(module), entry, length);
    return fails() ? FAILURE : *kernel ? SUCCESS : NOT_FOUND;
}

/* ---- Kernels ---- */

static bool is_named(const char *kernel, const char *name) {
    return strcspn(kernel, ".(") == strlen(name) && strncmp(kernel, name, strlen(name)) == 0;
}

static const softmma_instruction *instruction_of(const char *kernel, const char *role) {
    const softmma_arch *arch;
    if (softmma_arch_find(getenv("FAKE_HIP_ARCH"), &arch) != SOFTMMA_OK) return NULL;
    for (size_t i = 0; i < arch->instruction_count; i++) {
        char name[SMM_KERNEL_NAME_BYTES];
        smm_kernel_name(name, role, arch->instructions[i]);
        if (is_named(kernel, name)) return arch->instructions[i];
    }
    return NULL;
}

static softmma_op_desc desc_of(const softmma_instruction *x, int lanes, const smm_launch *l) {
    uint32_t v = l->variant;
    bool ignores_blgp = has_fault("lanes") && x->modifiers & SOFTMMA_HAS_BLGP;
    return (softmma_op_desc){.instruction = x,
                             .wave = lanes,
                             .flags = (v & SOFTMMA_CLAMP) | (l->fp16_ovfl ? SOFTMMA_FP16_OVFL : 0),
                             .cbsz = v >> 28,
                             .abid = v >> 24 & 15,
                             .blgp = ignores_blgp ? 0 : v >> 20 & 15,
                             .neg = v >> 16 & 15,
                             .neg_hi = v >> 12 & 15,
                             .opsel = v >> 8 & 15,
                             .opsel_hi = v >> 4 & 15};
}

static void run_chain(const smm_wave *wave, const smm_launch *l, size_t image) {
    size_t lanes = wave->desc.wave;
    size_t row = image / l->cols, col = row / l->rows * l->cols + image % l->cols;
    uint32_t *d = l->d + image * l->d_registers * lanes;
    for (size_t k = l->first_step; k < l->end_step; k++) {
        size_t of_a = (row * l->depth + k) * lanes, of_b = (col * l->depth + k) * lanes;
        smm_wave_execute(wave,
                         &(softmma_images){.a = l->a + of_a * l->a_registers,
                                           .b = l->b + of_b * l->b_registers,
                                           .c = d,
                                           .d = d,
                                           .index = wave->sparse ? l->index + of_a : NULL,
                                           .scale_a = wave->scaled ? l->scale_a + of_a : NULL,
                                           .scale_b = wave->scaled ? l->scale_b + of_b : NULL});
    }
}

static size_t blocks_for(size_t count, size_t per_block) {
    return (count + per_block - 1) / per_block;
}

static int run_kernel(const char *kernel, size_t blocks, int lanes, const smm_launch *l) {
    size_t images = (size_t)l->batch * l->rows * l->cols;
    const softmma_instruction *tiled = instruction_of(kernel, "tiled");
    const softmma_instruction *x = tiled ? tiled : instruction_of(kernel, "chain");
    size_t per_block = x && smm_is_wgmma(x) ? 1 : SMM_BLOCK_WAVES;
    size_t needed = tiled ? l->batch * blocks_for(l->rows, 2 * SMM_WAVE_TILE / x->m) *
                                blocks_for(l->cols, 2 * SMM_WAVE_TILE / x->n)
                          : blocks_for(images, per_block);
    if (blocks != needed || (tiled && l->variant)) return INVALID_VALUE;
    if (!x) {
        bool f16 = is_named(kernel, "narrow_f16");
        for (size_t i = 0; i < images * l->d_registers * lanes; i++)
            l->d[i] = f16 ? smm_narrow_to_f16(l->d[i]) : smm_narrow_to_bf16(l->d[i]);
        return SUCCESS;
    }

    if (has_fault(x->name)) return FAILURE;
    smm_wave wave;
    softmma_op_desc desc = desc_of(x, lanes, l);
    if (smm_wave_init(&wave, &desc)) return INVALID_VALUE;
    if (has_fault("arithmetic") && wave.arithmetic.rule == SOFTMMA_RULE_ALIGNED) {
        wave.arithmetic.product_bits--;
        wave.arithmetic.part_bits--;
        wave.arithmetic.c_bits--;
    }
    for (size_t image = 0; image < images; image++)
        run_chain(&wave, l, image);
    if (tiled && has_fault("tiles")) l->d[0] ^= 1;
    return SUCCESS;
}

static const probe *probe_of(const char *kernel, const softmma_arch *arch) {
    char name[PROBE_NAME_BYTES];
    const probe *p = probe_after(NULL, arch, NULL);
    while (p && !is_named(kernel, probe_kernel_name(name, p)))
        p = probe_after(p, arch, NULL);
    return p;
}

static int run_probe(const char *kernel, int count, uint32_t *words) {
    const softmma_arch *arch;
    prober *executor;
    if (softmma_arch_find(getenv("FAKE_HIP_ARCH"), &arch)) return FAILURE;
    probe_cases cases = {probe_of(kernel, arch), count, words};
    if (has_fault(cases.probe->name) || prober_open(&executor, arch)) return FAILURE;
    exit_status status = prober_run(executor, NULL, &cases);
    prober_close(executor);

    for (int i = 0; has_fault("transcendentals") && i < count; i++) {
        uint32_t *result = probe_result(&cases, i);
        if (strcmp(cases.probe->name, "v_exp_f32") == 0 && i % 100 == 99) *result ^= 1;
        if (strcmp(cases.probe->name, "v_rcp_f64") == 0 && (result[1] << 1) < 0xffe00000)
            *result &= 0xf0000000;
    }
    return status == EXIT_OK ? SUCCESS : FAILURE;
}

int hipModuleLaunchKernel(const char *kernel, unsigned blocks_x, unsigned blocks_y,
                          unsigned blocks_z, unsigned threads_x, unsigned threads_y,
                          unsigned threads_z, unsigned shared_bytes, void *stream, void **arguments,
                          void **extra) {
    if (blocks_y * blocks_z * threads_y * threads_z != 1 || shared_bytes || stream || extra)
        return INVALID_VALUE;
    if (fails()) return FAILURE;
    fake_hip.launches++;
    if (strncmp(kernel, "probe_", 6) == 0)
        return run_probe(kernel, (int)(blocks_x * threads_x), *(uint32_t **)arguments[0]);
    return run_kernel(kernel, blocks_x, (int)threads_x / SMM_BLOCK_WAVES, arguments[0]);
}
