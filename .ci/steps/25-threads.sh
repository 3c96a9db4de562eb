#!/usr/bin/env bash
# Concurrent use under ThreadSanitizer.
source .ci/common.sh

need_packages clang-22 libclang-rt-22-dev libomp-22-dev
tests/faults/sanitize thread
