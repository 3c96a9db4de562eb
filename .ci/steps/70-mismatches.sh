#!/usr/bin/env bash
# identify reproduces whole cuBLAS products from an H100, through the survey's own script.
source .ci/common.sh

need_python_packages numpy
PATH=$PWD/build/cli:$PATH python scripts/cublas-survey.py check --at-least 100 \
    tests/vectors/cublas/survey.npz
