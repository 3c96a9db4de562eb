#!/usr/bin/env bash
# The README's test command, with every optional part present and warnings as errors.
source .ci/common.sh

need_packages ccache clang-22 lld-22 llvm-22 libomp-22-dev
scripts/test
