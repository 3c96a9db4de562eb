# shellcheck shell=bash
# What scripts/run and scripts/test share: getting the tools, and building.
# Everything here prints to standard error and leaves standard input unread.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$root/build

blas_packages=(libopenblas-dev)
[[ $(uname -m) != x86_64 ]] || blas_packages+=(libxsmm-dev libdnnl-dev)
gpu_packages=(clang-22 lld-22)
executor_packages=(libelf-dev libdw-dev libzstd-dev zlib1g-dev libmsgpack-dev)
tensor_packages=(libzip-dev libjson-c-dev)

say() { echo "softmma: $*" >&2; }

has_command() { command -v "$1" >/dev/null; }

# Whether this system has what a Debian package provides, however it got there.
is_present() {
    local compiler=${CC:-cc}
    case $1 in
    gcc) has_command "${compiler%% *}" ;;
    g++) has_command "${CXX:-c++}" ;;
    ninja-build) has_command ninja ;;
    clang-22) has_command clang-22 || has_clang_22 ;;
    lld-22) has_command ld.lld-22 || has_command ld.lld ;;
    libc6-dev) has_header stdio.h ;;
    libxsmm-dev) has_header libxsmm_generator.h ;;
    libdnnl-dev) has_header dnnl.h ;;
    check) has_library check ;;
    libmpfr-dev) has_library mpfr ;;
    libopenblas-dev) has_library openblas ;;
    libelf-dev | libdw-dev | libzstd-dev | libzip-dev) has_library "${1%-dev}" ;;
    libjson-c-dev) has_library json-c ;;
    zlib1g-dev) has_library zlib ;;
    libmsgpack-dev) has_library msgpack-c || has_library msgpack ;;
    *) has_command "$1" ;;
    esac
}

has_clang_22() { has_command clang && (($(clang -dumpversion | cut -d . -f 1) >= 22)); }

has_header() { ${CC:-cc} -E -x c - <<<"#include <$1>" >/dev/null 2>&1; }

has_library() { pkg-config --exists "$1" 2>/dev/null; }

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    echo "$output" >&2
    return 1
}

# Installs whichever of these packages are missing, or else says what to install and fails.
install_missing() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
    for package in "$@"; do
        is_present "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ! has_command apt-get; then
        say "please install what Debian calls: ${missing[*]}"
        return 1
    fi
    say "installing ${missing[*]}"
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # One unreachable source fails an update, although the rest may be enough.
    if has_command "${apt[0]}"; then
        quietly "${apt[@]}" update || true
        quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}" && return
    fi
    say "could not install them; as root, run: apt-get install ${missing[*]}"
    return 1
}

install_build_tools() {
    install_missing gcc libc6-dev meson ninja-build pkg-config || exit 3
}

install_optional() {
    install_missing "$@" || say "going on without the parts that need them"
}

is_configured() { [[ -f $build/build.ninja ]]; }

# Configures the build, or does so again to find what has been installed since. The argument is
# the value of the `tests` option.
configure() {
    local package options=("-Dtests=$1")
    [[ ${CI:-} != true ]] || options+=(-Dwerror=true)
    ! is_configured || options+=(--reconfigure)
    say "configuring $build"
    quietly meson setup "${options[@]}" "$build" "$root" || exit 3
    for package in "${blas_packages[@]}" "${gpu_packages[@]}" "${executor_packages[@]}" \
        "${tensor_packages[@]}"; do
        ! is_present "$package" || echo "$package"
    done >"$build/optional-packages"
}

# Builds these targets, in silence if they are up to date.
compile() {
    [[ $(ninja -C "$build" -n "$@" 2>&1) != *"no work to do"* ]] || return 0
    say "building"
    if [[ -t 2 ]]; then
        ninja -C "$build" "$@" >&2 </dev/null || exit 3
    else
        quietly ninja -C "$build" "$@" || exit 3
    fi
}

# Runs a function while no other copy of these scripts is installing or building.
alone() (
    exec 9<"$root/meson.build"
    ! has_command flock || flock 9
    "$@" 9<&-
)
