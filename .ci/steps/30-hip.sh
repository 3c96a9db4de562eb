#!/usr/bin/env bash
# The hip backend on AMD's real runtime, with no GPU: it must bind every call, and say so.
source .ci/common.sh

need_packages libamdhip64-5

# Step 10 ran these, unless a missing tool left them out of the build.
tests=$(meson test -C build --list --suite hip)
for wanted in disassembly host; do
    grep -q "$wanted" <<<"$tests"
done

if [[ -e /dev/kfd ]]; then
    echo "This machine has an AMD GPU, so the lack of one cannot be tested."
    exit
fi
for command in validate capture; do
    status=0
    message=$(SOFTMMA_HIP_RUNTIME=libamdhip64.so.5 timeout 5 build/cli/softmma $command 2>&1) || status=$?
    echo "$command: status $status: $message"
    ((status == 3))
    [[ $message == *"libamdhip64.so.5 finds none (hipError"* ]]
done
