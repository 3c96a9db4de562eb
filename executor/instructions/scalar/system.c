/* A wave's dealings with the machine around it: hardware registers, clocks, messages, waits and
 * hints. */
#include "../bits.h"
#include "../tables.h"

#include <time.h>

/* ---- Clocks. They follow the host's, and say nothing of how fast a GPU would be. ---- */

static uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void read_cycles(smx_wave *wave, const smx_step *step) {
    smx_set_scalar(wave, step->instruction.dst, nanoseconds());
}

static void read_real_time(smx_wave *wave, const smx_step *step) {
    smx_set_scalar(wave, step->instruction.dst, nanoseconds() / 10); /* 100 MHz */
}

/* ---- Hardware registers ---- */

enum {
    MODE = 1,
    STATUS = 2,
    TRAP_STATUS = 3,
    CDNA_HW_ID = 4,
    APERTURES = 15,
    GFX12_EXCEPTIONS = 18,
    GFX12_TRAP_CONTROL = 19,
    CDNA_XCC_ID = 20,
    RDNA_HW_ID1 = 23,
    RDNA_HW_ID2 = 24,
    GFX12_SCHEDULING = 26,
    RDNA_CYCLES = 29,
    GFX12_CYCLES_HIGH = 30
};

typedef struct register_field {
    unsigned id, first, count;
} register_field;

static register_field field_of(const smx_step *step) {
    uint16_t code = step->instruction.immediate;
    return (register_field){field(code, 0, 6), field(code, 6, 5), field(code, 11, 5) + 1};
}

_Noreturn static void refuse_register(const smx_wave *wave, const char *verb, unsigned id) {
    smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED,
              "it %s hardware register %u, which is not modelled", verb, id);
}

/* Workgroups are dealt in turn to eight compute units, or to eight chiplets. */
static uint32_t hardware_register(const smx_wave *wave, unsigned id) {
    smx_family family = wave->family;
    unsigned unit = wave->group->number % 8, simd = wave->number % 4, slot = wave->number / 4;
    if (id == MODE) return wave->mode;
    if (id == STATUS && family != SMX_GFX12)
        return wave->scc | !smx_exec(wave) << 9 | !smx_vcc(wave) << 10 | 1 << 16;
    if (id == APERTURES && family != SMX_GFX12)
        return SMX_SHARED_APERTURE | SMX_PRIVATE_APERTURE >> 16; /* the top 16 bits of each */
    if (smx_is_rdna(family)) {
        if (id == RDNA_HW_ID1) return slot | simd << 8 | unit % 4 << 10 | unit / 4 << 16;
        if (id == RDNA_HW_ID2) return 0;
        if (id == RDNA_CYCLES) return nanoseconds() & ones(family == SMX_GFX11 ? 20 : 32);
        if (id == GFX12_CYCLES_HIGH && family == SMX_GFX12) return nanoseconds() >> 32;
        if (id == GFX12_TRAP_CONTROL && family == SMX_GFX12) return 0;
    } else {
        if (id == CDNA_HW_ID) return slot | simd << 4 | unit << 8;
        if (id == CDNA_XCC_ID && family >= SMX_GFX942) return unit;
    }
    refuse_register(wave, "reads", id);
}

static void get_register(smx_wave *wave, const smx_step *step) {
    register_field f = field_of(step);
    smx_set_scalar(wave, step->instruction.dst,
                   field(hardware_register(wave, f.id), f.first, f.count));
}

static void set_mode(smx_wave *wave, unsigned first, unsigned count, uint32_t value) {
    enum { TRAPS = 0x1ff << 12 };
    uint32_t mask = ones(count) << first;
    if (smx_is_rdna(wave->family)) mask &= ~(SMX_GPR_INDEXING | SMX_VSKIP);
    wave->mode = (wave->mode & ~mask) | (value << first & mask);
    if (wave->family != SMX_GFX12 && wave->mode & TRAPS)
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED,
                  "MODE %#x enables traps, which are not modelled", wave->mode);
}

/* Flags of exceptions cannot be read, and the order of issue has no effect on results. */
static bool is_write_only(smx_family family, unsigned id) {
    return family == SMX_GFX12 ? id == GFX12_EXCEPTIONS || id == GFX12_SCHEDULING
                               : id == TRAP_STATUS;
}

static void set_register(smx_wave *wave, const smx_step *step) {
    register_field f = field_of(step);
    bool has_source = step->instruction.src[0].place != SMX_ABSENT;
    if (f.id == MODE)
        set_mode(wave, f.first, f.count,
                 has_source ? smx_uniform(wave, step, 0) : step->instruction.literal);
    else if (!is_write_only(wave->family, f.id))
        refuse_register(wave, "writes", f.id);
}

static void set_rounding(smx_wave *wave, const smx_step *step) {
    set_mode(wave, 0, 4, step->instruction.immediate);
}

static void set_denormals(smx_wave *wave, const smx_step *step) {
    set_mode(wave, 4, 4, step->instruction.immediate);
}

static void set_vskip(smx_wave *wave, const smx_step *step) {
    set_mode(wave, __builtin_ctz(SMX_VSKIP), 1,
             smx_uniform(wave, step, 0) >> smx_uniform(wave, step, 1) % 32);
}

/* ---- Messages and sleep ---- */

static void call_host(const smx_wave *wave) {
    const smx_host *host = &wave->worker->dispatch->launch->host;
    if (host->attend) host->attend(host->context);
}

_Noreturn static void refuse_message(const smx_wave *wave, unsigned message) {
    smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED, "it sends message %u, which is not modelled",
              message);
}

static void send_message(smx_wave *wave, const smx_step *step) {
    enum { INTERRUPT = 1, RELEASE_REGISTERS = 3 };
    unsigned message = step->instruction.immediate;
    if (message == INTERRUPT)
        call_host(wave);
    else if (message != RELEASE_REGISTERS || !smx_is_rdna(wave->family))
        refuse_message(wave, message);
}

static void ask_by_message(smx_wave *wave, const smx_step *step) {
    enum { DOORBELL = 128, REAL_TIME = 131 };
    unsigned message = step->instruction.immediate;
    if (message == REAL_TIME)
        read_real_time(wave, step);
    else if (message == DOORBELL)
        smx_set_scalar(wave, step->instruction.dst, 0);
    else
        refuse_message(wave, message);
}

static void doze(smx_wave *wave, const smx_step *step) {
    (void)step;
    call_host(wave);
    wave->group->has_polled = true;
    smx_lose_patience(wave);
}

/* ---- Order. Memory instructions finish at once, but other workgroups are other threads. ---- */

static void await_memory(smx_wave *wave, const smx_step *step) {
    (void)wave, (void)step;
    atomic_thread_fence(memory_order_acq_rel);
}

static void fence(smx_wave *wave, const smx_step *step) {
    (void)step;
    wave->group->has_polled = true;
    atomic_thread_fence(memory_order_seq_cst);
}

/* These bear only on when things happen. */
static void hint(smx_wave *wave, const smx_step *step) {
    (void)wave, (void)step;
}

/* clang-format off */
static const smx_plain_operation operations[] = {
    {"s_memtime",                                                    read_cycles},
    {"s_memrealtime",                                                read_real_time},
    {"s_getreg_b32",                                                 get_register},
    {"s_setreg_b32 s_setreg_imm32_b32",                              set_register},
    {"s_round_mode",                                                 set_rounding},
    {"s_denorm_mode",                                                set_denormals},
    {"s_setvskip",                                                   set_vskip},
    {"s_sendmsg",                                                    send_message},
    {"s_sendmsg_rtn_b*",                                             ask_by_message},
    {"s_sleep s_sleep_var",                                          doze},
    {"buffer_wbl2 buffer_wbinvl1* buffer_inv* buffer_gl?_inv",       fence},
    {"global_wb global_inv global_wbinv s_gl1_inv",                  fence},
    {"s_dcache_inv* s_dcache_wb*",                                   fence},
    {"s_nop v_nop ds_nop s_clause s_delay_alu v_pipeflush",          hint},
    {"s_waitcnt_depctr s_wait_alu s_wait_event s_setprio s_wakeup",  hint},
    {"s_*prefetch* s_icache_inv s_atc_probe* s_dcache_discard*",     hint},
    {"s_incperflevel s_decperflevel s_ttracedata* s_version",        hint},
    {"v_clrexcp",                                                    hint},
};
/* clang-format on */

/* RDNA's barriers come with a fence too, but only for the workgroup's own cache. */
static bool is_device_fence(const smx_step *step) {
    const smx_instruction *instruction = &step->instruction;
    if (((const smx_plain_operation *)step->operation)->run != fence) return false;
    return strstr(instruction->name, "global_") ? instruction->memory.coherent
                                                : !strstr(instruction->name, "_gl0_");
}

static const char *bind(smx_step *step, const smx_machine *machine) {
    step->usage.traits = (strstr(step->instruction.name, "_inv") ? SMX_INVALIDATES : 0) |
                         (is_device_fence(step) ? SMX_FENCES : 0);
    return smx_bind_plain(step, machine);
}

const smx_table smx_system = SMX_TABLE(operations, bind);

/* ---- Waits ---- */

typedef struct wait {
    const char *names;
    unsigned counters;
} wait;

/* clang-format off */
static const wait waits[] = {
    {"s_waitcnt",                        SMX_FIELDS_OF_COUNTERS},
    {"s_wait_idle",                      SMX_ALL_COUNTERS},
    {"s_waitcnt_vmcnt s_wait_loadcnt",   SMX_LOAD_COUNTER},
    {"s_waitcnt_vscnt s_wait_storecnt",  SMX_STORE_COUNTER},
    {"s_waitcnt_lgkmcnt",                SMX_DS_COUNTER | SMX_SCALAR_COUNTER},
    {"s_wait_dscnt",                     SMX_DS_COUNTER},
    {"s_wait_kmcnt",                     SMX_SCALAR_COUNTER},
    {"s_wait_loadcnt_dscnt",             SMX_LOAD_COUNTER | SMX_DS_COUNTER},
    {"s_wait_storecnt_dscnt",            SMX_STORE_COUNTER | SMX_DS_COUNTER},
    {"s_waitcnt_expcnt s_wait_*cnt",     0}, /* graphics */
};
/* clang-format on */

static const char *bind_wait(smx_step *step, const smx_machine *machine) {
    (void)machine;
    smx_bind_source(step, 0, U32);
    step->run = await_memory;
    step->parameter = ((const wait *)step->operation)->counters;
    step->usage.traits = SMX_WAITS;
    return NULL;
}

const smx_table smx_waits_for_counters = SMX_TABLE(waits, bind_wait);
