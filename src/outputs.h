/* softmma's HIP runtime reports a kernel's use of device memory that nothing wrote, but it cannot
 * see the host's stores. So if the process has it, it is told where results go. */
#ifndef SMM_OUTPUTS_H
#define SMM_OUTPUTS_H

__attribute__((weak, visibility("default"))) void softmma_hip_note_output(const void *address);

static inline void smm_announce_output(const void *data) {
    if (softmma_hip_note_output && data) softmma_hip_note_output(data);
}

#endif
