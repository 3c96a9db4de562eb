"""The order in which the vendors' libraries sum a scaled product, and scale it.

It was measured on sm_90, and read in hipBLASLt's and PyTorch's source for the other GPUs.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, reduce

import numpy as np
import torch
from torch import Tensor

from ..._arrays import Array
from ..._formats import find_format, format_of
from ..._options import REDUCTIONS, choice
from .._block import Block, Declined
from .._chains import K_PER_SCALE, Chain
from .._tensors import is_narrow_float, to_array
from .scale_layouts import blocks
from .scales import BLOCKS_OF_128, SCALE_FORMATS, Factor, Recipe

_TILE_K = 128

# Their fp8 instructions keep few bits of a sum, so the library starts a chain for each tile of k.
_PROMOTING = ("sm_89", "sm_90")

_FNUZ = {"e4m3": "e4m3_fnuz", "e5m2": "e5m2_fnuz"}


def find_chain(block: Block, a: Array, b: Array, recipe: Recipe) -> Chain:
    """Raises `Declined` if the GPU has no instruction for these values, even as FNUZ."""
    of_a, of_b = format_of(a.dtype).name, format_of(b.dtype).name
    scale = SCALE_FORMATS.get(recipe)
    try:
        return block.chain_for(of_a, of_b, scale=scale)
    except Declined:
        with suppress(Declined):
            chain = block.chain_for(_FNUZ.get(of_a, of_a), _FNUZ.get(of_b, of_b), scale=scale)
            block.adapt("OCP fp8 was multiplied as FNUZ, with the same bits and twice the scale")
            return chain
        raise


def scaled_product(
    block: Block,
    chain: Chain,
    a: Factor,
    b: Factor,
    dtype: torch.dtype,
    *,
    is_fast: bool,
    is_grouped: bool = False,
    bias: Tensor | None = None,
    scale_result: Tensor | None = None,
) -> Tensor:
    if not a.values.size or not b.values.size:
        return torch.zeros(len(a.values), len(b.values), dtype=dtype, device="cpu")
    # For row scales PyTorch has kernels of its own there, which are built on CUTLASS.
    is_cutlass = block.vendor == "nvidia" and (is_grouped or block.arch != "sm_90")
    with np.errstate(all="ignore"):  # A GPU overflows in silence.
        a, b = _in_format(a, chain.keywords["type_a"]), _in_format(b, chain.keywords["type_b"])
        sums = _sums(block, chain, a, b, is_fast)
        d = _scaled(sums.astype(np.float32, copy=False), a, b, rows_first=is_cutlass)
        if bias is not None:
            d = d + to_array(bias.float()).reshape(-1)
        if scale_result is not None and is_narrow_float(dtype):
            d = d * np.float32(scale_result.item())
    return _rounded(torch.from_numpy(d), dtype, block.vendor)


def _in_format(x: Factor, format: str) -> Factor:
    """The chain's format is the factor's own, or its FNUZ twin."""
    if format == x.format:
        return x
    return x._replace(values=_halves(x.format)[x.values.view(np.uint8)], scales=2 * x.scales)


@cache
def _halves(format: str) -> Array:
    """Each code's value, halved. FNUZ has it under the same code, but for -0, NaN and infinity."""
    values = np.arange(256, dtype=np.uint8).view(find_format(format).dtype).astype(np.float32)
    return (values / 2).astype(find_format(_FNUZ[format]).dtype)


def _sums(block: Block, chain: Chain, a: Factor, b: Factor, is_fast: bool) -> Array:
    def run(ks: slice, **keywords: object) -> Array:
        """One part of k, which the block's options must not split again."""
        x, y = a.values[:, ks], b.values[:, ks].T
        return block.run(chain, x, y, split_k=0, reduction="in-order", **keywords)

    def promoted(ks: slice) -> Array:
        return run(ks, slice_k=_TILE_K)

    def scaled_by_instruction(ks: slice) -> Array:
        format = SCALE_FORMATS[a.recipe]
        at = slice(ks.start // K_PER_SCALE[format], ks.stop // K_PER_SCALE[format])
        return run(ks, scale_a=a.scales[:, at], scale_b=b.scales[:, at].T, scale_type=format)

    def scaled_by_tile(ks: slice) -> Array:
        total = np.zeros((), np.float32)
        for i in range(ks.start // _TILE_K, min(ks.stop // _TILE_K, a.scales.shape[1])):
            sums = run(slice(i * _TILE_K, (i + 1) * _TILE_K))
            x, y = a.scales[:, i, None], b.scales[:, i]
            if a.recipe is b.recipe is Recipe.BlockWise1x128:
                total = _fma(sums * x, y, total)
            else:
                total = _fma(sums, x * y, total)
        return total

    k = a.values.shape[1]
    if a.recipe in SCALE_FORMATS:
        return _split(block, k, scaled_by_instruction)
    if a.recipe in BLOCKS_OF_128:
        if block.vendor and block.arch != "sm_90":
            block.adapt("scales for each 128 k, which PyTorch has on sm_90, were applied as there")
        return _split(block, k, scaled_by_tile)
    if block.arch in _PROMOTING and not block.options.get("slice_k"):
        return _split(block, k, run if is_fast else promoted)
    return block.run(chain, a.values, b.values.T)


def _split(block: Block, k: int, sum_of: Callable[[slice], Array]) -> Array:
    """Follows the block's `split_k` as a library would: in contiguous parts of whole tiles."""
    parts = block.options.get("split_k") or 1
    if parts < 0:
        raise ValueError(f"split_k must not be negative, but is {parts}")
    reduction = block.options.get("reduction", "in-order")
    choice("reduction", reduction, REDUCTIONS)
    length = _TILE_K * blocks(k, _TILE_K * parts)
    sums = [sum_of(slice(start, start + length)) for start in range(0, k, length)]
    while len(sums) > 2 and reduction == "tree":
        sums = [reduce(np.add, sums[i : i + 2]) for i in range(0, len(sums), 2)]
    return reduce(np.add, sums)


def _fma(x: Array, y: Array, z: Array) -> Array:
    """In float32. The product is exact in float64, and a sum rounded to odd rounds again safely."""
    product = x.astype(np.float64) * y
    total = product + z
    of_z = total - product
    error = (product - (total - of_z)) + (z - of_z)
    must_move = (np.abs(error) > 0) & (total.view(np.int64) & 1 == 0)
    np.nextafter(total, np.copysign(np.inf, error), out=total, where=must_move)
    return np.asarray(total, np.float32)


def _scaled(sums: Array, a: Factor, b: Factor, rows_first: bool) -> Array:
    """Applies the scales that the sums do not hold yet."""
    if a.recipe is b.recipe is Recipe.TensorWise:
        return np.asarray(sums * (a.scales * b.scales))
    if a.recipe in (Recipe.TensorWise, Recipe.RowWise):
        return sums * a.scales * b.scales.T if rows_first else sums * b.scales.T * a.scales
    return sums * (np.float32(a.global_scale) * np.float32(b.global_scale))


def _rounded(d: Tensor, dtype: torch.dtype, vendor: str | None) -> Tensor:
    """fp8 saturates. AMD's conversion spares an infinity, and NVIDIA's does not."""
    if is_narrow_float(dtype):
        limit = torch.finfo(dtype).max
        saturated = d.clamp(-limit, limit)
        d = d.where(d.isinf(), saturated) if vendor == "amd" else saturated
    return d.to(dtype, copy=True)  # A tensor on an array's memory could never be resized.
