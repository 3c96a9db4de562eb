"""Whole products from cuBLAS, cuDNN and Triton on an H100, with PyTorch 2.11 and CUDA 13.0.

A checkout has corners of them. CI names the folder of the whole ones in $REFERENCE_DATA.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from support import ROOT, same_bits

import softmma

FILES = {"sample": ROOT / "tests/vectors/cublas/h100_libraries.npz"}
if "REFERENCE_DATA" in os.environ:
    FILES["whole"] = Path(os.environ["REFERENCE_DATA"]) / "new-vectors/h100_libraries.npz"


def cases():
    for which, path in FILES.items():
        with np.load(path) as file:
            for name in sorted({key.partition("/")[0] for key in file}):
                yield pytest.param(path, name, id=f"{which}-{name}")


def corner(result, expected):
    """The corner of an image gives a last row and column that the whole image does not."""
    return result[..., : expected.shape[2], : expected.shape[3]] if result.ndim == 4 else result


def scaled(a, b, scale_a, scale_b, bias):
    sums = softmma.matmul(a, b, "h100", type="e4m3", slice_k=128)
    d = sums * scale_b * scale_a if scale_a.ndim else sums * (scale_a * scale_b)
    return softmma.convert(d + bias, "bf16")


def convolved(images, filters, **options):
    """Padded by one. k runs over the filter's row, its column and the channel, the last fastest."""
    padded = np.pad(images, [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = sliding_window_view(padded, (3, 3), axis=(2, 3)).transpose(0, 2, 3, 4, 5, 1)
    a = windows.reshape(*windows.shape[:3], -1)
    b = filters.transpose(2, 3, 1, 0).reshape(-1, len(filters))
    return softmma.matmul(a, b, "h100", **options).transpose(0, 3, 1, 2)


def emulated(name, a, b, **others):
    match name.split("_"):
        case ["triton", "tf32", _]:
            return softmma.matmul(a, b, "h100", type="tf32", input_rounding="cut")
        case ["triton", format, _]:
            return softmma.matmul(a, b, "h100", type=format)
        case ["scaled", "mm", _, "fast"]:
            return softmma.matmul(a, b, "h100", type="fp8")
        case ["scaled", "mm", _, "default"]:
            return softmma.matmul(a, b, "h100", type="fp8", slice_k=128)
        case ["scaled", "by", _]:
            return scaled(a, b, **others)
        case ["tf32", _]:
            return softmma.matmul(a, b, "h100", type="tf32")
        case ["conv", "tf32"]:
            return convolved(a, b, type="tf32", input_rounding="away")
        case ["conv", "channels", "last"]:
            return convolved(a, b, type="f16", output_type="f16")
    pytest.fail(f"{name} has no recipe")


@pytest.mark.parametrize(("path", "name"), list(cases()))
def test_every_output_is_reproduced(path, name):
    with np.load(path) as file:
        arrays = {key.partition("/")[2]: file[key] for key in file if key.startswith(f"{name}/")}
    expected = arrays.pop("d")
    assert same_bits(corner(emulated(name, **arrays), expected).astype(np.float32), expected)
