#!/usr/bin/env bash
# The README's test command, with every optional part present and warnings as errors.
source .ci/common.sh

need_packages ccache clang-22 clang-tools-22 lld-22 llvm-22 libomp-22-dev
need_packages libelf-dev libdw-dev libzstd-dev zlib1g-dev libmsgpack-dev libzip-dev libjson-c-dev
# shellcheck disable=SC2065 # this is not test(1)
scripts/test --list >/dev/null # builds
build/cli/softmma setup-hip
build/compat/hipcc/softmma-hipcc --version # or the tests that need it would be skipped
scripts/test
