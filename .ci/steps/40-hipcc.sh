#!/usr/bin/env bash
# HIP programs on the executor, built by an installed softmma-hipcc. Nothing here runs on a GPU.
source .ci/common.sh

need_packages clang-22 clang-tools-22 lld-22 libclang-rt-22-dev llvm-22 g++ make cmake gpg gpg-agent
need_python_packages pytest

echo "setup-hip"
BUILD=build pytest -q tests/hipcc/setup_hip.py

root=$PWD
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
meson install -C build --quiet --destdir "$scratch/installed"
PATH=$(dirname "$(find "$scratch/installed" -name softmma-hipcc)"):$PATH
rocm=$(softmma exec printenv ROCM_PATH)
cd "$scratch"

softmma setup-hip
XDG_DATA_HOME=$scratch/seven softmma setup-hip --suite experimental
seven=--rocm-path=$scratch/seven/softmma/hip
softmma-hipcc "$seven" --version | grep 'HIP version: [7-9]'

# Runs each line of standard input as a command, several at once.
each_line() {
    xargs -d '\n' -n 1 -P "$(nproc)" bash -euo pipefail -c
}

# passes SOURCE ARCH,... [OPTION...]
passes() {
    local program arch first=${2%%,*}
    program=$(mktemp -p .)
    softmma-hipcc -Wall -Wextra -Werror "$root/$1" --offload-arch="$2" -DGFX="0x${first#gfx}" "${@:3}" \
        -o "$program"
    for arch in ${2//,/ }; do
        SOFTMMA_ARCH=$arch "$program" >/dev/null
        SOFTMMA_ARCH=$arch SOFTMMA_HIP_SEED=1 "$program" >/dev/null
    done
    echo "passed: $*"
}

# fails WORDS COMMAND...
fails() {
    local said
    if said=$("${@:2}" 2>&1) || [[ $said != *$1* ]]; then
        echo "${*:2} should fail with '$1', but said: $said"
        return 1
    fi
}
export -f passes
export root seven four=gfx90a,gfx942,gfx1100,gfx1201 OMP_WAIT_POLICY=passive

echo "Our own kernels"
each_line <<'LINES'
passes tests/hipcc/rocwmma_orders.hip gfx908
passes tests/hipcc/rocwmma_orders.hip gfx90a
passes tests/hipcc/rocwmma_orders.hip gfx942
passes tests/hipcc/rocwmma_orders.hip gfx950 "$seven"
passes tests/hipcc/rocwmma_orders.hip gfx1100
passes tests/hipcc/rocwmma_orders.hip gfx1201 "$seven"
passes tests/hipcc/rocwmma_orders.hip gfx90a -DSOFTMMA_ROCWMMA_VERSION=17
passes tests/hipcc/rocwmma_orders.hip gfx1100 -DSOFTMMA_ROCWMMA_VERSION=16
passes tests/hipcc/rocwmma_transforms.hip gfx90a,gfx942
passes tests/hipcc/rocwmma_transforms.hip gfx1100,gfx1201
passes tests/hipcc/language.hip gfx942 "$seven"
passes tests/hipcc/lanes.hip gfx1201 "$seven"
passes tests/hipcc/language.hip gfx90a,gfx942 -O0
passes tests/hipcc/language.hip gfx1100,gfx1201 -O0
passes examples/hip/simple_gemm.hip $four
passes examples/hip/tiled_gemm.hip $four
passes examples/hip/builtin_gemm.hip gfx908,$four
passes examples/hip/attention.hip $four
passes examples/hip/attention.hip gfx942,gfx1100 -O0 -g "$seven"
LINES

echo "AddressSanitizer watches the host's code"
cat >overrun.hip <<'EOF'
#include <hip/hip_runtime.h>
__global__ void fill(int *x) { x[threadIdx.x] = threadIdx.x; }
int main() {
    int *device, *host = new int[4];
    if (hipMalloc(&device, 16)) return 0;
    fill<<<1, 4>>>(device);
    return hipMemcpy(host, device, 16, hipMemcpyDeviceToHost) ? 0 : host[host[3] + 1];
}
EOF
softmma-hipcc -Werror -g -fsanitize=address overrun.hip -o overrun
fails 'heap-buffer-overflow*overrun.hip:7' ./overrun

echo "Makefiles and CMake"
cp -r "$root/tests/hipcc/project" .
hip_language="-DLANGUAGE=HIP -DCMAKE_HIP_COMPILER=$("$rocm/bin/hipconfig" -l)/clang"
each_line <<LINES
softmma exec -- make -s -C project ARCH=gfx1100
cmake -S project -B cxx -DCMAKE_PREFIX_PATH=$rocm -DLANGUAGE=CXX -DCMAKE_CXX_COMPILER=softmma-hipcc -DGPU_TARGETS=gfx1100 >/dev/null && make -s -C cxx >/dev/null
cmake -S project -B hip -DCMAKE_PREFIX_PATH=$rocm -DLANGUAGE=HIP -DCMAKE_HIP_COMPILER=$rocm/bin/amdclang++ -DCMAKE_HIP_ARCHITECTURES=gfx1100 >/dev/null && make -s -C hip >/dev/null
softmma exec --arch gfx1100 -- sh -c 'cmake -S project -B found $hip_language && make -s -C found' >/dev/null
LINES
for folder in project cxx hip found; do
    [[ $($folder/program project/module.co) == "hipSuccess: 16 23" ]]
done
grep -q scale.hpp project/main.d
[[ $("$rocm/bin/hipconfig" --platform) == amd && $("$rocm/bin/hipconfig" -R) == "$rocm" ]]
[[ $("$(realpath "$rocm/bin/hipconfig")" --version) == [0-9]* ]]
[[ $("$(realpath "$rocm/llvm/bin/amdgpu-arch")") == gfx942 ]]
