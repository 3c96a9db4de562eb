#include "stream.h"

#include "arch.h"

bool smm_compat_may_use(const char *library, hipStream_t stream) {
    hipStreamCaptureStatus status;
    if (!stream || hipStreamIsCapturing(stream, &status) != hipSuccess) return true;
    if (status == hipStreamCaptureStatusNone) return true;
    smm_compat_complain(library, "its work cannot be captured in a graph");
    return false;
}
