"""What the package has besides products: the catalogue, conversions, DLPack and the command."""

import json
import subprocess
import sysconfig
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch
from support import ROOT, normal, run_python, same_bits

import softmma


def test_the_command_is_installed_and_lists_the_same_instructions():
    command = Path(sysconfig.get_path("scripts"), "softmma")
    listed = json.loads(subprocess.check_output([command, "list", "--json"]))
    fields = "arch", "instruction", "m", "n", "k", "blocks", "evidence"
    assert [tuple(row[field] for field in fields) for row in listed] == [
        (x.arch, x.name, x.m, x.n, x.k, x.blocks, x.evidence) for x in softmma.instructions()
    ]


def test_a_layout_is_the_one_in_the_isa_guide():
    a, d = (softmma.layout("MI300X", "v_mfma_f32_16x16x16_f16", operand) for operand in "AD")
    i, j = np.ogrid[:16, :16]
    assert (a.lane[0, ..., 0] == i + 16 * (j // 4)).all()
    assert (32 * a.register[0, ..., 0] + a.bit[0, ..., 0] == 16 * (j % 4)).all()
    assert (d.lane[0, ..., 0] == j + 16 * (i // 4)).all()
    assert (d.register[0, ..., 0] == i % 4).all()
    assert softmma.layout("gfx1100", "v_wmma_f32_16x16x16_f16", "A").lane[0, 3, 0].tolist() == [
        3,
        19,
    ]


@pytest.mark.parametrize(
    "dtype",
    [
        ml_dtypes.bfloat16,
        ml_dtypes.float8_e4m3fn,
        ml_dtypes.float8_e4m3fnuz,
        ml_dtypes.float8_e5m2,
        ml_dtypes.float8_e5m2fnuz,
        ml_dtypes.float6_e2m3fn,
        ml_dtypes.float6_e3m2fn,
        ml_dtypes.float4_e2m1fn,
    ],
)
@pytest.mark.filterwarnings("ignore::softmma.RangeWarning")
def test_converts_every_finite_f16_as_ml_dtypes_does(dtype):
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)].astype(np.float32)
    ours, theirs = softmma.convert(values, dtype), values.astype(dtype)
    np.testing.assert_array_equal(ours.astype(np.float32), theirs.astype(np.float32))


def test_a_conversion_may_saturate_or_truncate():
    assert softmma.convert(1e9, "fp8", arch="gfx942", saturate=True) == 240
    assert softmma.convert(1e9, "fp8", arch="gfx950", saturate=True) == 448
    assert softmma.convert([1.99], "e2m1", toward_zero=True) == 1.5


@pytest.mark.parametrize(
    ("dtype", "format"), [(torch.bfloat16, "bf16"), (torch.float8_e4m3fnuz, "fp8")]
)
def test_reads_and_writes_tensors_through_dlpack(rng, dtype, format):
    a = normal(rng, 9, 40, dtype=np.float32)
    x, out = torch.from_numpy(a).to(dtype)[1:, ::2], torch.empty(8, 8).T
    softmma.matmul(x, x.T, "gfx942", out=out)
    expected = softmma.matmul(a[1:, ::2], a[1:, ::2].T, "gfx942", type=format)
    assert same_bits(out.numpy(), expected)


def test_dask_workers_give_the_same_bits():
    assert ": 0 of 256000 outputs differ" in run_python(ROOT / "examples/python/dask_rows.py")
