#!/usr/bin/env bash
# Formatting and static checks. clang-tidy takes each file's flags from the build.
source .ci/common.sh

need_packages clang-22 clang-format-22 clang-tidy-22 libomp-22-dev shellcheck
need_python_packages ruff==0.14.0 mypy==1.18.2 numpy ml_dtypes

git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' '*.hip' | xargs -0 clang-format-22 --dry-run --Werror
git grep -lzE '^(#!.*\b(ba)?sh$|# shellcheck shell=)' | xargs -0 shellcheck -x
ruff check .
ruff format --check .
git ls-files -z '*.py' ':!tests' ':!*/tests/*' | xargs -0 -r mypy
git ls-files -z '*.c' '*.cpp' | xargs -0 -n 4 -P "$(nproc)" clang-tidy-22 --quiet -p build
git ls-files -z '*.hip' | xargs -0 -n 1 -P "$(nproc)" .ci/tidy-hip
