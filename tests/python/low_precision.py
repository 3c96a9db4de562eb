"""Factors and scales for the tests of scaled and grouped products, with their exact values."""

import pytest
import torch
import torch.nn.functional as F

E4M3, E5M2 = torch.float8_e4m3fn, torch.float8_e5m2
FP4_VALUES = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6, 0, -0.5, -1, -1.5, -2, -3, -4, -6])

needs_v2 = pytest.mark.skipif(not hasattr(F, "scaled_mm"), reason="needs PyTorch 2.10")


def normal(*shape, dtype=E4M3):
    return torch.randn(shape).mul(8).to(dtype)


def whole(*shape, dtype=E4M3):
    """Small whole numbers, whose products and sums every architecture gets exactly."""
    return torch.randint(-3, 4, shape).to(dtype)


def powers_of_two(*shape):
    return 2.0 ** torch.randint(-1, 2, shape)


def equal_bits(x, y):
    return x.dtype == y.dtype and x.float().view(torch.int32).equal(y.float().view(torch.int32))


def block_scaled(kind, rows, k):
    """Of "mxfp8", "mxfp4" or "nvfp4": the factor as rows by k, its plain scales, and its values."""
    if kind == "mxfp8":
        factor = values = whole(rows, k)
    else:
        codes = torch.randint(16, (rows, k))
        packed = (codes[:, ::2] + 16 * codes[:, 1::2]).to(torch.uint8)
        factor, values = packed.view(torch.float4_e2m1fn_x2), FP4_VALUES[codes]
    size, dtype = (16, E4M3) if kind == "nvfp4" else (32, torch.float8_e8m0fnu)
    scales = powers_of_two(rows, -(-k // size))
    return factor, scales.to(dtype), values.double() * scales.repeat_interleave(size, 1)[:, :k]


def swizzled(scales):
    """By the offsets in cuBLAS's manual. The padding is NaN, which no product may read."""
    rows, columns = scales.shape
    across = -(-columns // 4)
    i, j = torch.arange(rows)[:, None], torch.arange(columns)
    offsets = (i // 128 * across + j // 4) * 512 + i % 32 * 16 + i % 128 // 32 * 4 + j % 4
    flat = torch.full([-(-rows // 128) * across * 512], 255, dtype=torch.uint8)
    flat[offsets] = scales.view(torch.uint8)
    return flat.view(scales.dtype)


def recipe_of(kind):
    return F.ScalingType.BlockWise1x16 if kind == "nvfp4" else F.ScalingType.BlockWise1x32
