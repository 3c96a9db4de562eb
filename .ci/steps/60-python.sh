#!/usr/bin/env bash
# Builds the wheel, installs it beside PyTorch and Triton, and runs the Python tests and docs against it.
source .ci/common.sh

prefix=$VENV-torch
python=$prefix/bin/python

# conda-forge has a PyTorch for CPUs. PyPI's brings CUDA along, and is five times the size.
install_pytorch() {
    [[ -x $python ]] ||
        micromamba create --yes --quiet --no-pyc --prefix "$prefix" --channel conda-forge \
            python=3.11 pip 'pytorch=2.10=cpu_generic*'
    "$python" -m pip install --quiet --no-compile ml_dtypes scipy dask pytest triton==3.9.0 \
        transformers==5.27.1 torchao==0.18.0 safetensors networkx pandas psutil requests
    # Its requirements would replace PyTorch.
    "$python" -m pip install --quiet --no-compile --no-deps dgl==2.1.0
}
install_pytorch &

# These are the flags of step 10, so ccache already holds the library's objects.
need_python_packages pip
rm -rf dist
pip wheel --quiet --no-deps --wheel-dir dist \
    --config-settings=build-dir=build-wheel --config-settings=setup-args=-Dwerror=true .
wait $!

"$python" -m pip install --quiet --no-deps --force-reinstall dist/softmma-*.whl
# With $REFERENCE_DATA set, test_libraries.py checks whole products, and not only its sample.
OMP_WAIT_POLICY=passive "$python" -m pytest -q
