#!/usr/bin/env bash
# A simulation, not hardware: the hip backend's AMD code objects and the probes run on the executor,
# through our libamdhip64. Each instruction meets every wave size and combination of modifiers.
source .ci/common.sh

ninja -C build --quiet cli/softmma compat/hip/libamdhip64.so.7
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

export SOFTMMA_HIP_RUNTIME=$PWD/build/compat/hip/libamdhip64.so.7
for arch in gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201; do
    report=$scratch/$arch.txt
    if ! SOFTMMA_ARCH=$arch build/cli/softmma validate --backend hip --against cpu --quick \
        --cases 2048 -o "$scratch" >"$report" 2>"$scratch/warnings"; then
        cat "$report" "$scratch/warnings"
        exit 1
    fi
    echo "$arch: $(tail -1 "$report")"
    grep -q "^hip on a simulation on the CPU of .*($arch," "$report"
    grep -q '^v_exp_f32 .* ok$' "$report"
    grep -q ' 0 mismatches, in a simulation$' "$report"
    if grep -i skipped "$report"; then exit 1; fi
done

echo "It is never taken for hardware"
status=0
SOFTMMA_ARCH=gfx942 build/cli/softmma capture -o "$scratch/capture" 2>"$scratch/refusal" || status=$?
((status == 3))
grep 'a capture needs a real GPU' "$scratch/refusal"

# A real GPU elsewhere on this machine may be found instead.
SOFTMMA_HIP_RUNTIME='' SOFTMMA_ARCH=gfx942 LD_LIBRARY_PATH=build/compat/hip \
    build/cli/softmma validate --instruction v_exp_f32 -o "$scratch" >"$scratch/found" 2>&1 || true
head -1 "$scratch/found"
if grep simulation "$scratch/found"; then exit 1; fi
