#!/usr/bin/env bash
# Builds the wheel, installs it beside PyTorch, and runs the Python tests against it.
source .ci/common.sh

need_python_packages pip

# conda-forge has a PyTorch for CPUs. PyPI's brings CUDA along, and is five times the size.
prefix=$VENV-torch
if [[ ! -x $prefix/bin/python ]]; then
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
            python=3.11 pip 'pytorch=2.10=cpu_generic*'
    else
        /usr/bin/python3 -m venv "$prefix"
    fi
fi
python=$prefix/bin/python
"$python" -m pip install --quiet torch numpy ml_dtypes scipy dask pytest

rm -rf dist
pip wheel --quiet --no-deps --config-settings=build-dir=build-wheel --wheel-dir dist .
"$python" -m pip install --quiet --no-deps --force-reinstall dist/softmma-*.whl
"$python" -m pytest -q
