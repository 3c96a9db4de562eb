"""`torch._scaled_mm`, and `scaled_mm` and `scaled_addmm` of `torch.nn.functional`.

PyTorch has few kernels for them on a CPU, so the handlers say themselves what is wrong with a call.
They take whatever has one clear meaning, and leave out a library's rules of alignment and types.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor

from ..._arrays import Array
from ..._core import UnsupportedError
from .._block import Block, Declined
from .._tensors import is_fp8
from .scale_layouts import blocks
from .scaled_sums import find_chain, scaled_product
from .scales import (
    SCALE_FORMATS,
    Recipe,
    Scaling,
    check_recipes,
    has_dtype_for,
    named_scaling,
    read_factor,
    read_values,
    scales_shape,
)

_WIDE_OUTPUTS = torch.float16, torch.bfloat16, torch.float32

# `_scaled_mm` takes the first pair that its scales fit. PyTorch has all but the last two.
_RECIPES = (
    (Recipe.TensorWise, Recipe.TensorWise),
    (Recipe.RowWise, Recipe.RowWise),
    (Recipe.BlockWise128x128, Recipe.BlockWise1x128),
    (Recipe.BlockWise1x128, Recipe.BlockWise128x128),
    (Recipe.BlockWise1x128, Recipe.BlockWise1x128),
    (Recipe.BlockWise1x32, Recipe.BlockWise1x32),
    (Recipe.BlockWise1x16, Recipe.BlockWise1x16),
    (Recipe.TensorWise, Recipe.RowWise),
    (Recipe.RowWise, Recipe.TensorWise),
)


@contextmanager
def refusing(block: Block) -> Iterator[None]:
    """For a call that cannot be left to PyTorch, which has no kernel for it on a CPU."""
    try:
        yield
    except Declined as why:
        raise UnsupportedError(f"{block.arch} cannot compute this scaled product: {why}") from None


def check_output_type(dtype: torch.dtype) -> None:
    if not is_fp8(dtype) and dtype not in _WIDE_OUTPUTS:
        raise RuntimeError(f"out_dtype must be a type from fp8 to float32, not {dtype}")


def _read_matrices(
    a: Tensor, b: Tensor, bias: Tensor | None, contraction_dim: Sequence[int] = ()
) -> tuple[Array, Array]:
    shapes = f"{tuple(a.shape)} and {tuple(b.shape)}"
    if not a.dim() == b.dim() == 2:
        raise RuntimeError(f"a scaled product takes two matrices, not the shapes {shapes}")
    x, y = read_values(a, b, contraction_dim)
    if x.shape[1] != y.shape[1]:
        raise RuntimeError(f"the shapes {shapes} cannot be multiplied")
    if bias is not None and bias.numel() != len(y):
        raise RuntimeError(f"bias must have {len(y)} elements, not {bias.numel()}")
    return x, y


def _fitting(name: str, scales: Tensor, recipe: Recipe, values: Array) -> Scaling | None:
    """`_scaled_mm` names no recipe, and takes the second factor's float32 scales as k by n."""
    if not has_dtype_for(recipe, scales):
        return None
    if recipe in SCALE_FORMATS:
        return Scaling(name, scales, recipe)
    if scales.numel() == 1:
        scales = scales.reshape(1, 1)
    if name == "scale_b" and scales.dim() == 2:
        scales = scales.T
    fits = scales.shape == scales_shape(recipe, *values.shape)
    return Scaling(name, scales, recipe) if fits else None


def _infer_scalings(
    x: Array, y: Array, scale_a: Tensor, scale_b: Tensor
) -> tuple[Scaling, Scaling]:
    for of_a, of_b in _RECIPES:
        a, b = _fitting("scale_a", scale_a, of_a, x), _fitting("scale_b", scale_b, of_b, y)
        if a and b:
            return a, b
    m, n, tiles = len(x), len(y), blocks(x.shape[1], 128)
    raise RuntimeError(
        f"scale_a ({scale_a.dtype}, {tuple(scale_a.shape)}) and scale_b ({scale_b.dtype}, "
        f"{tuple(scale_b.shape)}) fit no recipe. In float32 they may have one element each; the "
        f"shapes {m, 1} and {1, n} for rows; or {m, tiles} and {tiles, n} for blocks of 128, where "
        "one of them may be for 128 by 128. MX's are float8_e8m0fnu, and NVFP4's float8_e4m3fn"
    )


def _scaled_mm(
    block: Block,
    a: Tensor,
    b: Tensor,
    scale_a: Tensor,
    scale_b: Tensor,
    bias: Tensor | None = None,
    scale_result: Tensor | None = None,
    out_dtype: torch.dtype | None = None,
    use_fast_accum: bool = False,
    *,
    type_of_out: torch.dtype | None = None,
) -> Tensor:
    x, y = _read_matrices(a, b, bias)
    check_output_type(dtype := out_dtype or type_of_out or a.dtype)
    if scale_result is not None and scale_result.numel() != 1:
        raise RuntimeError(f"scale_result must have one element, not {scale_result.numel()}")
    of_a, of_b = _infer_scalings(x, y, scale_a, scale_b)
    cpu_has_it = of_a.recipe is of_b.recipe is Recipe.TensorWise
    with nullcontext() if cpu_has_it else refusing(block):
        chain = find_chain(block, x, y, of_a.recipe)
    factors = read_factor(x, of_a, block.vendor), read_factor(y, of_b, block.vendor)
    return scaled_product(
        block, chain, *factors, dtype, is_fast=use_fast_accum, bias=bias, scale_result=scale_result
    )


def _shaped(scaling: Scaling, values: Array) -> Scaling:
    """Brings float32 scales from the shapes of `_scaled_mm_v2` to `scales_shape`."""
    name, scales, recipe = scaling[:3]
    if recipe in SCALE_FORMATS:
        return scaling
    rows, columns = wanted = scales_shape(recipe, *values.shape)
    if recipe is Recipe.BlockWise128x128:
        wanted = 4 * blocks(columns, 4), rows
        # Where the shape is square, strides alone tell it from its transpose.
        if scales.shape in (wanted, (columns, rows)) and scales.T.is_contiguous():
            return scaling._replace(scales=scales[:columns].T)
        raise RuntimeError(
            f"for {recipe.name}, {name} must have the shape {wanted} and the strides "
            f"{1, wanted[0]}, not {tuple(scales.shape)} and {scales.stride()}"
        )
    is_vector = columns == 1 and scales.numel() == rows and scales.squeeze().dim() <= 1
    if scales.shape != wanted and not is_vector:
        raise RuntimeError(
            f"for {recipe.name}, {name} must have the shape {wanted}, not {tuple(scales.shape)}"
        )
    return scaling._replace(scales=scales.reshape(wanted))


def _scaled_mm_v2(
    block: Block,
    a: Tensor,
    b: Tensor,
    scale_a: Sequence[Tensor],
    recipe_a: Sequence[int],
    swizzle_a: Sequence[int],
    scale_b: Sequence[Tensor],
    recipe_b: Sequence[int],
    swizzle_b: Sequence[int],
    bias: Tensor | None,
    out_dtype: torch.dtype | None,
    contraction_dim: Sequence[int] = (),
    use_fast_accum: bool = False,
    *,
    type_of_out: torch.dtype | None = None,
) -> Tensor:
    x, y = _read_matrices(a, b, bias, contraction_dim)
    check_output_type(dtype := out_dtype or type_of_out or a.dtype)
    of_a = _shaped(named_scaling("scale_a", scale_a, recipe_a, swizzle_a), x)
    of_b = _shaped(named_scaling("scale_b", scale_b, recipe_b, swizzle_b), y)
    check_recipes(of_a, of_b)
    with refusing(block):
        chain = find_chain(block, x, y, of_a.recipe)
    factors = read_factor(x, of_a, block.vendor), read_factor(y, of_b, block.vendor)
    return scaled_product(block, chain, *factors, dtype, is_fast=use_fast_accum, bias=bias)


def _scaled_addmm(
    block: Block,
    c: Tensor,
    *args: Any,
    beta: float = 1,
    alpha: float = 1,
    use_fast_accum: bool = False,
) -> Tensor:
    """`args` are the factors and their scales as for `_scaled_mm_v2`, and any `contraction_dim`."""
    if c.dtype not in _WIDE_OUTPUTS:
        raise RuntimeError(f"input must be float16, bfloat16 or float32, not {c.dtype}")
    contraction_dim = args[8] if len(args) > 8 else ()
    arguments = *args[:8], None, torch.float32, contraction_dim, use_fast_accum
    d = _scaled_mm_v2(block, *arguments)
    if c.shape != d.shape:
        raise RuntimeError(f"input must have the shape {tuple(d.shape)}, not {tuple(c.shape)}")
    return (alpha * d + beta * c.float() if beta else alpha * d).to(c.dtype)


OPERATORS: dict[str, Any] = {
    "_scaled_mm": _scaled_mm,
    "_scaled_mm_v2": _scaled_mm_v2,
    "_scaled_addmm": _scaled_addmm,
}

TYPED_BY_OUT = ("_scaled_mm", "_scaled_mm_v2")
"""Without `out_dtype`, these give the type of `out`, which they are told as `type_of_out`."""
