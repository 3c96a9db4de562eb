#!/usr/bin/env bash
# Every kernel on every vector: this machine's, a plain x86-64's, and NEON's. qemu runs the last two.
source .ci/common.sh

dpkg --add-architecture arm64
need_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross check:arm64 libgomp1:arm64

# replays KERNELS COMMAND...
replays() {
    local kernel
    [[ $("${@:2}" --version) == *"CPU kernels: $1" ]]
    for kernel in $1; do
        echo -n "$kernel: "
        "${@:2}" replay --kernel "$kernel" "$REFERENCE_DATA"/{vectors,new-vectors}
    done
}

replays "$(build/cli/softmma --version | sed -n 's/^CPU kernels: //p')" build/cli/softmma
replays sse2 qemu-x86_64 -cpu qemu64 build/cli/softmma

[[ -f build-aarch64/build.ninja ]] ||
    meson setup build-aarch64 --cross-file .ci/aarch64.ini -Dwerror=true \
        -Dauto_features=disabled -Dopenmp=enabled -Dtests=enabled >/dev/null
ninja -C build-aarch64 --quiet cli/softmma tests/kernels/{classes,drawn,guards,teams}
replays neon qemu-aarch64 build-aarch64/cli/softmma
OMP_WAIT_POLICY=passive meson test -C build-aarch64 --no-rebuild --print-errorlogs \
    drawn classes guards teams
