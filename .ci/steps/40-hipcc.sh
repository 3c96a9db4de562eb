#!/usr/bin/env bash
# HIP programs on the CPU, built by an installed softmma-hipcc. Nothing here runs on a GPU.
source .ci/common.sh

need_packages clang-22 libclang-rt-22-dev llvm-22 g++ make cmake gdb

root=$PWD
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
meson install -C build --quiet --destdir "$scratch/installed"
hipcc=$(find "$scratch/installed" -name softmma-hipcc)
rocm=$(dirname "$(dirname "$(realpath "$hipcc")")")
cd "$scratch"

# Runs each line of standard input as a command, several at once.
each_line() {
    xargs -d '\n' -n 1 -P "$(nproc)" bash -euo pipefail -c
}

# passes SOURCE ARCH [OPTION...]
passes() {
    local program
    program=$(mktemp -p .)
    "$hipcc" -Wall -Wextra -Werror -O0 "$root/$1" --offload-arch="$2" "${@:3}" -o "$program"
    "$program" >/dev/null
    SOFTMMA_HIP_SEED=1 "$program" >/dev/null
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
export hipcc root OMP_WAIT_POLICY=passive

echo "Our own kernels"
each_line <<'LINES'
passes tests/hipcc/rocwmma_orders.hip gfx942
passes tests/hipcc/rocwmma_orders.hip gfx1100
passes tests/hipcc/rocwmma_orders.hip gfx1201
passes tests/hipcc/rocwmma_orders.hip gfx90a -DSOFTMMA_ROCWMMA_VERSION=17
passes tests/hipcc/rocwmma_orders.hip gfx1100 -DSOFTMMA_ROCWMMA_VERSION=16
passes tests/hipcc/rocwmma_transforms.hip gfx942 -fsanitize=address
passes examples/hip/simple_gemm.hip gfx942 -O3
passes examples/hip/attention.hip gfx90a -O2
SOFTMMA_CXX=g++ passes examples/hip/attention.hip gfx1100 -O2
passes examples/hip/builtin_gemm.hip gfx908
passes examples/hip/builtin_gemm.hip gfx1100
passes examples/hip/builtin_gemm.hip gfx1201
LINES

echo "The tutorial's kernel, and its bugs"
cp "$root"/examples/hip/{common.hpp,tiled_gemm.hip} .
sed 's/i < TILE \* DEPTH/i <= TILE * DEPTH/' tiled_gemm.hip >overrun.hip
sed /filled/d tiled_gemm.hip >race.hip
each_line <<'LINES'
"$hipcc" -g tiled_gemm.hip -o tiled_gemm
"$hipcc" -g -fsanitize=address overrun.hip -o overrun
"$hipcc" -O0 race.hip -o race
"$hipcc" -g -fsanitize=address "$root/tests/hipcc/faults.hip" -o faults
LINES
SOFTMMA_HIP_SEED=1 ./tiled_gemm
fails 'overrun.hip:*kernel tiled_gemm, block*lane 0' ./overrun
./race
fails 'outputs differ' env SOFTMMA_HIP_SEED=1 ./race
for memory in global static dynamic; do
    fails "AddressSanitizer*kernel write_$memory, block (0, 0, 0)*lane 5" ./faults $memory
done
line=$(grep -n mma_sync tiled_gemm.hip | cut -d: -f1)
gdb -batch -ex "break tiled_gemm.hip:$line if threadIdx.x == 70 && k == 16" -ex run \
    -ex 'print wave' -ex 'whatis a_tile' tiled_gemm 2>&1 | tee gdb.txt | tail -2
grep -q '= 1$' gdb.txt

echo "Makefiles and CMake"
cp -r "$root/tests/hipcc/project" .
each_line <<LINES
make -s -C project HIPCC=$hipcc ARCH=gfx1100
SOFTMMA_ARCH=gfx1100 cmake -S project -B cxx -DCMAKE_PREFIX_PATH=$rocm -DLANGUAGE=CXX -DCMAKE_CXX_COMPILER=$hipcc >/dev/null && SOFTMMA_ARCH=gfx1100 make -s -C cxx >/dev/null
cmake -S project -B hip -DCMAKE_PREFIX_PATH=$rocm -DLANGUAGE=HIP -DCMAKE_HIP_COMPILER=$rocm/bin/amdclang++ -DCMAKE_HIP_ARCHITECTURES=gfx1100 >/dev/null && make -s -C hip >/dev/null
LINES
for folder in project cxx hip; do
    [[ $($folder/program project/module.co) == "hipSuccess: 16 23" ]]
done
grep -q scale.hpp project/main.d

echo "SIMULATION, not hardware: the hip backend's AMD kernels through the test matrix"
cd "$root"
archs=(gfx908 gfx90a gfx942 gfx950 gfx1100 gfx1201)
modules=(gfx{908,90a,942,950}-w64.so gfx{1100,1201}-w{32,64}.so)
ninja -C build "${modules[@]/#/tests/hipcc/}" >/dev/null
export SOFTMMA_HIP_RUNTIME=$root/build/compat/hip/libamdhip64.so.6
export SOFTMMA_HIP_MODULES=$root/build/tests/hipcc
for arch in "${archs[@]}"; do
    echo "SOFTMMA_ARCH=$arch build/cli/softmma validate --quick --cases 256 --against cpu 2>/dev/null |" \
        "sed -n '\$s/^/$arch: /p' | grep ' 0 mismatches, in a simulation'"
done | each_line
