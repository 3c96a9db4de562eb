"""Grouped products, as in a mixture of experts: one product for each group, with scales or without.

A factor of three dimensions has a matrix for each group. `offs` cuts one of two dimensions: along k
if the other has two as well, and otherwise along the dimension that the output keeps.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..._arrays import Array
from ..._core import UnsupportedError
from .._block import Block
from .._tensors import to_array
from .scale_layouts import Layout
from .scaled import check_output_type, refusing
from .scaled_sums import find_chain, scaled_product
from .scales import (
    Factor,
    Recipe,
    Scaling,
    check_recipes,
    for_each,
    has_dtype_for,
    make_factor,
    named_scaling,
    read_values,
    scales_shape,
)

_FLOAT_LAYOUTS = {
    Recipe.RowWise: Layout.PLAIN,
    Recipe.BlockWise1x128: Layout.BY_COLUMNS,
    Recipe.BlockWise128x128: Layout.PADDED_ROWS,
}

_Index = int | slice | tuple[slice, slice]


class _Groups(NamedTuple):
    """Where each group is in the two factors, both as rows by k, and in the output."""

    in_a: Sequence[_Index]
    in_b: Sequence[_Index]
    in_output: Sequence[_Index]
    shape: tuple[int, ...]  # the output's

    def zeros(self, dtype: torch.dtype) -> Tensor:
        """What lies past the last group is zero here, and is never written on a GPU."""
        return torch.zeros(self.shape, dtype=dtype, device="cpu")


def _check(a: Tensor, b: Tensor, offs: Tensor | None, bias: Tensor | None) -> None:
    if not {a.dim(), b.dim()} <= {2, 3}:
        raise RuntimeError(f"grouped factors have 2 or 3 dimensions, not {a.dim()} and {b.dim()}")
    if (offs is None) != (a.dim() == b.dim() == 3):
        raise RuntimeError("offs must be given if a factor has 2 dimensions, and only then")
    if offs is not None and (offs.dim() != 1 or offs.dtype != torch.int32):
        raise RuntimeError(f"offs must be a vector of int32, not {offs.dim()}-d of {offs.dtype}")
    if bias is not None:
        raise RuntimeError("PyTorch's grouped products take no bias")


def _spans(offs: Tensor, size: int) -> list[slice]:
    bounds = [0, *offs.tolist()]
    if bounds != sorted(bounds) or bounds[-1] > size:
        raise RuntimeError(f"offs holds each group's end, so it must rise from 0 to at most {size}")
    return [slice(*pair) for pair in itertools.pairwise(bounds)]


def _find_groups(a: Sequence[int], b: Sequence[int], offs: Tensor | None) -> _Groups:
    """From the factors' shapes, as rows by k."""
    (*groups_of_a, m, k), (*groups_of_b, n, k_of_b) = a, b
    counts = [*groups_of_a, *groups_of_b, *(() if offs is None else offs.shape)]
    if len(set(counts)) > 1:
        raise RuntimeError(f"the arguments have {counts[0]} and {counts[1]} groups")
    if k != k_of_b:
        raise RuntimeError(f"the contraction dimensions differ: they are {k} and {k_of_b}")
    each = range(counts[0])
    if offs is None:
        return _Groups(each, each, each, (len(each), m, n))
    if groups_of_b:
        rows = _spans(offs, m)
        return _Groups(rows, each, rows, (m, n))
    spans = _spans(offs, n if groups_of_a else k)
    columns = [(slice(None), span) for span in spans]
    if groups_of_a:
        return _Groups(each, spans, columns, (m, n))
    return _Groups(columns, columns, each, (len(each), m, n))


def _grouped_mm(
    block: Block,
    a: Tensor,
    b: Tensor,
    offs: Tensor | None = None,
    bias: Tensor | None = None,
    out_dtype: torch.dtype | None = None,
) -> Tensor:
    _check(a, b, offs, bias)
    dtype = out_dtype or a.dtype
    if b.dtype != a.dtype or dtype not in (a.dtype, torch.float32):
        raise RuntimeError(f"a grouped product of {a.dtype} and {b.dtype} cannot give {dtype}")
    block.require(a, b)
    groups = _find_groups(a.shape, b.mT.shape, offs)
    d = groups.zeros(dtype)
    for in_a, in_b, in_output in zip(*groups[:3], strict=True):
        x, y = a[in_a], b.mT[in_b].T
        if x.numel() and y.numel():
            d[in_output] = block.multiply(x, y, dtype=dtype)
    return d


def _factors(values: Array, places: Sequence[_Index], scaling: Scaling) -> list[Factor]:
    parts = [values[place] for place in places]
    if scaling.recipe is Recipe.TensorWise:
        scales = np.array(for_each(len(parts), scaling.name, scaling.scales), np.float32)
        return [
            Factor(x, scaling.recipe, s, 1)
            for x, s in zip(parts, scales[:, None, None], strict=True)
        ]

    # The groups' scales follow one another, each group's laid out and padded by itself.
    is_cut_along_k = any(isinstance(place, tuple) for place in places)
    layout = _layout_of(scaling, is_cut_along_k)
    shapes = [scales_shape(scaling.recipe, *x.shape) for x in parts]
    sizes = [layout.size(shape) for shape in shapes]
    _check_scales(values, scaling, layout, sum(sizes), is_cut_along_k)
    pieces = np.split(to_array(scaling.scales).reshape(-1), np.cumsum(sizes, dtype=int))[:-1]
    global_scales = for_each(len(parts), scaling.name, scaling.global_scale)
    return [
        make_factor(x, scaling.recipe, layout.read(piece, shape), global_scale)
        for x, piece, shape, global_scale in zip(parts, pieces, shapes, global_scales, strict=True)
    ]


def _layout_of(scaling: Scaling, is_cut_along_k: bool) -> Layout:
    name, layout = scaling.name, scaling.layout
    if scaling.recipe in _FLOAT_LAYOUTS:
        return _FLOAT_LAYOUTS[scaling.recipe]
    if layout is None:
        raise RuntimeError(f"name the swizzle of {name} with torch.nn.functional.scaled_grouped_mm")
    if layout is Layout.PLAIN and is_cut_along_k:
        raise UnsupportedError(f"where groups divide k, {name} must be swizzled")
    return layout


def _check_scales(
    values: Array, scaling: Scaling, layout: Layout, used: int, is_cut_along_k: bool
) -> None:
    name, scales, recipe = scaling[:3]
    shape = tuple(scales.shape)
    if values.ndim == 3:
        if len(shape) != 2 or shape[0] != len(values):
            raise RuntimeError(f"{name} must have a row for each of the {len(values)} groups")
    elif recipe in _FLOAT_LAYOUTS and len(shape) != 1:
        raise RuntimeError(f"{name} must be a vector, not of the shape {shape}")
    elif layout is Layout.PLAIN and not is_cut_along_k:  # Rows past the last group have scales too.
        wanted = (len(values),) if recipe is Recipe.RowWise else scales_shape(recipe, *values.shape)
        if shape != wanted:
            raise RuntimeError(f"{name} must have the shape {wanted}, not {shape}")
        return
    # A caller that pads each group does not wait to learn their sizes, and leaves room to spare.
    may_have_more = layout is not Layout.PLAIN and values.ndim == 2
    if scales.numel() < used or (scales.numel() > used and not may_have_more):
        raise RuntimeError(f"{name} has {scales.numel()} elements, but its groups take {used}")


def _scaled_groups(
    block: Block,
    values: tuple[Array, Array],
    scalings: tuple[Scaling, Scaling],
    offs: Tensor | None,
    out_dtype: torch.dtype | None,
    is_fast: bool,
) -> Tensor:
    (a, b), (of_a, of_b) = values, scalings
    check_output_type(dtype := out_dtype or torch.bfloat16)
    check_recipes(of_a, of_b)
    with refusing(block):
        chain = find_chain(block, a, b, of_a.recipe)
    groups = _find_groups(a.shape, b.shape, offs)
    factors = _factors(a, groups.in_a, of_a), _factors(b, groups.in_b, of_b)
    d = groups.zeros(dtype)
    for x, y, in_output in zip(*factors, groups.in_output, strict=True):
        d[in_output] = scaled_product(block, chain, x, y, dtype, is_fast=is_fast, is_grouped=True)
    return d


def _scaled_grouped_mm(
    block: Block,
    a: Tensor,
    b: Tensor,
    scale_a: Tensor,
    scale_b: Tensor,
    offs: Tensor | None = None,
    bias: Tensor | None = None,
    scale_result: Tensor | None = None,
    out_dtype: torch.dtype | None = None,
    use_fast_accum: bool = False,
) -> Tensor:
    def infer(name: str, scales: Tensor) -> Scaling:
        if has_dtype_for(Recipe.RowWise, scales):
            return Scaling(name, scales, Recipe.RowWise)
        if not has_dtype_for(Recipe.BlockWise1x32, scales):
            raise RuntimeError(f"{name} must be float32 or float8_e8m0fnu, not {scales.dtype}")
        layout = None if block.vendor == "amd" else Layout.SWIZZLE_32_4_4
        return Scaling(name, scales, Recipe.BlockWise1x32, layout)

    _check(a, b, offs, bias)
    if scale_result is not None:
        raise RuntimeError("PyTorch's grouped products take no scale_result")
    scalings = infer("scale_a", scale_a), infer("scale_b", scale_b)
    return _scaled_groups(block, read_values(a, b), scalings, offs, out_dtype, use_fast_accum)


def _scaled_grouped_mm_v2(
    block: Block,
    a: Tensor,
    b: Tensor,
    scale_a: Sequence[Tensor],
    recipe_a: Sequence[int],
    swizzle_a: Sequence[int],
    scale_b: Sequence[Tensor],
    recipe_b: Sequence[int],
    swizzle_b: Sequence[int],
    offs: Tensor | None = None,
    bias: Tensor | None = None,
    out_dtype: torch.dtype | None = None,
    contraction_dim: Sequence[int] = (),
    use_fast_accum: bool = False,
) -> Tensor:
    _check(a, b, offs, bias)
    values = read_values(a, b, contraction_dim)
    scalings = (
        named_scaling("scale_a", scale_a, recipe_a, swizzle_a),
        named_scaling("scale_b", scale_b, recipe_b, swizzle_b),
    )
    return _scaled_groups(block, values, scalings, offs, out_dtype, use_fast_accum)


OPERATORS: dict[str, Any] = {
    "_grouped_mm": _grouped_mm,
    "_scaled_grouped_mm": _scaled_grouped_mm,
    "_scaled_grouped_mm_v2": _scaled_grouped_mm_v2,
}
