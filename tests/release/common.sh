# shellcheck shell=bash
# What the checks of a release share. Each runs in the repository's root, with a scratch folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=scripts/common.sh
source scripts/common.sh

scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
export OMP_WAIT_POLICY=passive

# Makes the last commit's tarball as a release does, and unpacks it. Sets $tarball and $unpacked.
unpack_tarball() {
    quietly git clone "$root" "$scratch/clone"
    quietly meson setup "$scratch/dist" "$scratch/clone" -Dauto_features=disabled
    quietly meson dist -C "$scratch/dist" --no-tests --formats xztar
    tarball=$(echo "$scratch"/dist/meson-dist/*.tar.xz)
    unpacked=$scratch/$(basename "$tarball" .tar.xz)
    tar -xf "$tarball" -C "$scratch"
    [[ -f $unpacked/meson.build ]]
}

# The main job: the softmma that these words run must reproduce a product measured on an H200.
multiply() {
    local data=$root/tests/vectors/gemm
    "$@" gemm --quiet --arch h200 "$data/a.npy" "$data/b.npy" -o "$scratch/d.npy"
    cmp "$scratch/d.npy" "$data/d.npy"
    rm "$scratch/d.npy"
}

# A user's project in $consumer, for CMake and for Meson, around the frozen client.
copy_consumer() {
    consumer=$scratch/consumer
    cp -r "$root/tests/release/consumer" "$consumer"
    cp "$root/tests/release/frozen/client-0.1.c" "$consumer/client.c"
}

# Runs a client, which must have libsoftmma inside it.
run_static() {
    [[ $(readelf -d "$1") != *libsoftmma* ]]
    "$1"
}
