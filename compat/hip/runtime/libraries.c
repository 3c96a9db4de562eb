#include "libraries.h"

#include "allocations.h"
#include "pending.h"
#include "streams.h"

void softmma_hip_note_output(const void *address) {
    smm_allocation *found = smm_allocation_at(address);
    if (!found) return;
    found->is_written_by_host = true;
    smx_note_overwrite(&found->deferrals, 0, found->bytes);
}

void softmma_hip_note_work(const smm_library_work *work) {
    SMM_HIP_LOCK();
    for (int i = 0; i < SMM_MOST_OUTPUTS; i++)
        if (work->outputs[i].start) softmma_hip_note_output(work->outputs[i].start);
    hipStream_t stream = work->stream;
    if (smm_stream_resolve(&stream) != hipSuccess) return;

    smm_deed deed = smm_deed_of_call((smm_site){.caller = work->caller}, work->call);
    for (int i = 0; i < SMM_MOST_INPUTS; i++)
        smm_spans_add_box(&deed.uses[SMX_READ], work->inputs[i]);
    for (int i = 0; i < SMM_MOST_OUTPUTS; i++)
        smm_spans_add_box(&deed.uses[SMX_WRITE], work->outputs[i]);
    smm_turn turn = smm_turn_begin(stream);
    smm_pending_add(&deed, NULL, &turn);
    smm_turn_end(&turn, stream);
    if (work->holds_host) smm_host_waits_for(&turn.clock);
}
