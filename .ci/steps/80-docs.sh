#!/usr/bin/env bash
# The commands and C examples of the README and the docs. Step 60 runs the Python ones.
source .ci/common.sh

need_packages clang-22 clang-tools-22 lld-22
need_python_packages pytest
OMP_WAIT_POLICY=passive pytest -q tests/docs/examples.py
