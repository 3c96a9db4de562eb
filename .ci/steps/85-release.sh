#!/usr/bin/env bash
# The ABI against its baseline, and the tarball as users install it.
source .ci/common.sh

need_packages abigail-tools cmake g++ mandoc xz-utils zsh

tests/release/abi.py
tests/release/install

echo "The RPM has the project's version"
version=$(build/cli/softmma --version | awk 'NR == 1 { print $2 }')
grep -Eq "^Version: +$version$" packaging/softmma.spec
